import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, totalmem, type } from 'node:os';
import { join } from 'node:path';
import { programPath } from '../../../../scripts/programs.js';
import { ratioOf, verdictOf, type Comparison, type Table } from './measure.js';
import { BENCH, ROOT, SERVER_NODE } from './places.js';
import { figure } from './statistics.js';

export function markdown({ caption, head, rows }: Table): string {
  const widths = head.map((title, i) => Math.max(3, title.length, ...rows.map((row) => row[i]!.length)));
  const line = (cells: string[]): string =>
    `| ${cells.map((cell, i) => cell.padEnd(widths[i]!)).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  return [`### ${caption}`, '', ...[head, rule, ...rows].map(line), ''].join('\n');
}

function targetOf({ target, better }: Comparison): string {
  if (!target) return '';
  const bound = `${better === 'lower' ? 'at most' : 'at least'} ${target.ratio.toFixed(2)}`;
  return target.note ? `${bound} (${target.note})` : bound;
}

export function summary(comparisons: Comparison[]): Table {
  return {
    caption: 'Beside the best peer (medians)',
    head: ['Measure', 'submit-once', 'Best peer', 'Ratio', 'Target', 'Result'],
    rows: comparisons.map((line) => [
      line.label,
      `${figure(line.ours)} ${line.unit}`,
      `${figure(line.peer)} ${line.unit}: ${line.peerName}`,
      verdictOf(line) === 'too noisy' ? '' : ratioOf(line).toFixed(2),
      targetOf(line),
      verdictOf(line),
    ]),
  };
}

interface Manifest {
  version: string;
  dependencies: Record<string, string>;
}

const manifest = (folder: string): Manifest =>
  JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Manifest;

function installed(name: string): string {
  const folder = [BENCH, ROOT].map((place) => join(place, 'node_modules', name)).find(existsSync)!;
  return `${name} ${manifest(folder).version}`;
}

const versionOf = (program: string): string =>
  /\d+\.\d[\d.]*/.exec(execFileSync(program, ['--version'], { encoding: 'utf8', stdio: 'pipe' }))![0];

export function environment(): Table {
  const memory = `${figure(totalmem() / 2 ** 30)} GiB`;
  const peers = [...Object.keys(manifest(BENCH).dependencies), '@tanstack/react-query'];
  return {
    caption: 'Hardware and versions',
    head: ['Part', 'Version'],
    rows: [
      [
        'Machine',
        `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${type()} ${release()}`,
      ],
      ['Load average at the start', figure(loadavg()[0]!)],
      ['Node', `${versionOf(SERVER_NODE)} for the servers, ${process.versions.node} for the rest`],
      ['Redis', versionOf(programPath('redis'))],
      ['Chromium', versionOf(programPath('chromium'))],
      ...['submit-once', 'express', 'ioredis', 'bullmq', 'axios', 'react'].map((name) => [
        'Shared',
        installed(name),
      ]),
      ...peers.map((name) => ['Peer', installed(name)]),
    ],
  };
}
