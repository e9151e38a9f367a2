import type { Hold } from './hold.js';
import type { Grant } from './tickets.js';

/** One run of work under a lock, as the async flow that started in it remembers it. */
export interface Section {
  id: number;
  lock: string;
  hold: Hold;
  /** The section in whose flow this one began, under whichever lock. */
  outer: Section | undefined;
  /** For a nested call: the section that it re-entered, and its turn among the calls nested there. */
  nested: { host: Section; turn: Grant } | undefined;
  /** Whether its work is still running. Only then can a call re-enter it. */
  open: boolean;
  /** Its own work and the calls nested in it. The lock is kept until all have ended. */
  users: number;
}

/** The innermost section whose work is still running, under `lock` if one is given. */
export function findOpen(section: Section | undefined, lock?: string): Section | undefined {
  while (section && !(section.open && (lock === undefined || section.lock === lock))) section = section.outer;
  return section;
}

/**
 * Where a call for an owner begins: in the calling flow if that runs inside the owner's section, and else
 * in that section itself. A pool's callback may have put the call in somebody else's flow.
 */
export function ownFlow(calling: Section | undefined, own: Section | undefined): Section | undefined {
  if (!own) return undefined;
  for (let section = calling; section; section = section.outer) if (section === own) return calling;
  return own;
}

export function closeSection(section: Section): void {
  section.open = false;
  // Work that keeps starting its own successor must not build an endless chain.
  section.outer = findOpen(section.outer);
}
