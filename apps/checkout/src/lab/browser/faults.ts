import type { Fault } from '../events.js';
import type { Shopper } from './shopper.js';

interface FaultPlan {
  name: string;
  story: string;
  /** What the shopper does. It is the same with protection off and on. */
  act(shopper: Shopper): Promise<void>;
}

export const FAULTS: Record<Fault, FaultPlan> = {
  'click-storm': {
    name: 'Click storm',
    story: 'Four quick clicks on Pay.',
    async act(shopper) {
      for (let clicks = 0; clicks < 4; clicks++) await shopper.click({ afterMs: 90 });
    },
  },
  'slow-server': {
    name: 'Slow server',
    story: 'The page times out; the shopper retries.',
    async act(shopper) {
      await shopper.click();
      await shopper.retryUnlessPaid();
    },
  },
  'lost-answer': {
    name: 'Lost answer',
    story: 'The connection drops after the charge.',
    async act(shopper) {
      await shopper.click();
      await shopper.retryUnlessPaid();
    },
  },
  reload: {
    name: 'Reload',
    story: 'The page is reloaded in the middle of paying.',
    async act(shopper) {
      await shopper.click();
      await shopper.waitFor('handler');
      await shopper.reload();
      await shopper.retryUnlessPaid();
    },
  },
  'second-tab': {
    name: 'Second tab',
    story: 'The same cart is paid from two tabs.',
    async act(shopper) {
      await shopper.click();
      await shopper.waitFor('handler');
      await shopper.click({ tab: 2, afterMs: 150 });
    },
  },
  crash: {
    name: 'Server crash',
    story: 'The process is killed just after the charge.',
    async act(shopper) {
      await shopper.click();
      await shopper.waitFor('restarted');
      await shopper.retryUnlessPaid();
    },
  },
};

export const tabsFor = (fault: Fault): number[] => (fault === 'second-tab' ? [1, 2] : [1]);
