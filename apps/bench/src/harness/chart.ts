import { ratioOf, verdictOf, type Comparison } from './measure.js';

const WIDTH = 860;
const PLOT = { left: 370, right: 750, top: 66 };
const ROW_HEIGHT = 34;
// A longer bar is drawn broken, so that it does not squeeze the others.
const LONGEST_BAR = 2;

// The chart brings its own background, so it reads the same whatever the page's theme is.
const STYLE = `
  text { font: 13px system-ui, sans-serif; fill: #1f2328 }
  .title { font-size: 15px; font-weight: 600 } .soft { fill: #59636e; font-size: 12px }
  .page { fill: #fff; stroke: #d1d9e0 } .peer { stroke: #59636e; stroke-dasharray: 4 3 }
  .target { stroke: #1f2328; stroke-width: 2 } .gap { fill: #fff }
  .met { fill: #2f7fd6 } .missed { fill: #d9730d } .reported { fill: #8c959f }
  @media (prefers-color-scheme: dark) {
    text { fill: #f0f6fc } .soft { fill: #a6aeb8 } .page { fill: #0d1117; stroke: #3d444d }
    .peer { stroke: #a6aeb8 } .target { stroke: #f0f6fc } .gap { fill: #0d1117 }
  }`;

const escaped = (text: string): string => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

/** A rate is turned into time per operation, so that a shorter bar is better in every row. */
const asCost = ({ better }: Comparison, ratio: number): number => (better === 'lower' ? ratio : 1 / ratio);

/** One bar per comparison: its cost as a share of the best peer's. */
export function chart(all: Comparison[]): string {
  const comparisons = all.filter((line) => verdictOf(line) !== 'too noisy');
  const costs = comparisons.map((line) => asCost(line, ratioOf(line)));
  const scale = (PLOT.right - PLOT.left) / Math.min(LONGEST_BAR, Math.max(1.1, ...costs));
  const x = (cost: number): number =>
    Math.round(PLOT.left + Math.min(LONGEST_BAR, Math.max(0, cost)) * scale);
  const bottom = PLOT.top + comparisons.length * ROW_HEIGHT;
  const height = bottom + 34;

  const rows = comparisons.map((line, i) => {
    const y = PLOT.top + (i + 0.5) * ROW_HEIGHT;
    const verdict = verdictOf(line);
    const colour = verdict === 'met' || verdict === 'missed' ? verdict : 'reported';
    const targetX = line.target && x(asCost(line, line.target.ratio));
    return [
      `<text x="${PLOT.left - 12}" y="${y + 4}" text-anchor="end">${escaped(line.label)}</text>`,
      `<rect class="${colour}" x="${PLOT.left}" y="${y - 8}" width="${x(costs[i]!) - PLOT.left}" height="16" rx="2"/>`,
      costs[i]! > LONGEST_BAR ? `<path class="gap" d="M${PLOT.right - 22} ${y + 10}l8 -20h5l-8 20z"/>` : '',
      targetX ? `<path class="target" d="M${targetX} ${y - 12}v24"/>` : '',
      `<text x="${PLOT.right + 12}" y="${y + 4}">${costs[i]!.toFixed(2)} <tspan class="soft">${verdict}</tspan></text>`,
    ].join('');
  });

  const title = 'Cost of submit-once as a share of the best peer’s';
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img">
<title>${title}</title>
<style>${STYLE}
</style>
<rect class="page" x="0.5" y="0.5" width="${WIDTH - 1}" height="${height - 1}" rx="6"/>
<text class="title" x="20" y="30">${title}</text>
<text class="soft" x="20" y="49">Shorter is better. A solid tick marks the target. A rate is drawn as time per operation.</text>
${rows.join('\n')}
<path class="peer" d="M${x(1)} ${PLOT.top}V${bottom + 4}"/>
<text class="soft" x="${x(0)}" y="${bottom + 20}" text-anchor="middle">0</text>
<text class="soft" x="${x(1)}" y="${bottom + 20}" text-anchor="middle">best peer = 1</text>
</svg>
`;
}
