import { openWorkbench } from './support/pages.js';
import { expect, test } from './support/test.js';

const BY_FILE = { route: 'payments-by-file' };
const fileOf = (text: string) => ({ name: 'order.txt', mimeType: 'text/plain', buffer: Buffer.from(text) });

/** Posts one upload for each text at once, with no hook. The files have one name, size and date. */
const postTogether = (texts: string[]) =>
  Promise.all(
    texts.map((text) => {
      const form = new FormData();
      form.set('file', new File([text], 'order.txt', { lastModified: 0 }));
      return (window as any).api.post('/workbench/payments-by-file', form).then(
        (answer: any) => answer.status,
        (error: any) => error.code,
      );
    }),
  );

test('a double click uploads a file once', async ({ page, expectBooks }) => {
  const checkout = await openWorkbench(page, BY_FILE);
  await page.getByLabel('File').setInputFiles(fileOf('1'));
  await checkout.button.dblclick({ delay: 80 });
  await checkout.showsPaid(10);
  await expectBooks({ runs: 1, paid: [10] });
});

test('the same file posted twice at once is uploaded once', async ({ page, expectBooks }) => {
  await openWorkbench(page);
  expect(new Set(await page.evaluate(postTogether, ['1', '1']))).toEqual(new Set([201, 'duplicate']));
  await expectBooks({ runs: 1, paid: [10] });
});

test('two files of one name and size both go through, in turn', async ({ page, expectBooks }) => {
  const checkout = await openWorkbench(page, BY_FILE);
  for (const quantity of [1, 2]) {
    await page.getByLabel('File').setInputFiles(fileOf(String(quantity)));
    await checkout.button.click();
    await checkout.showsPaid(quantity * 10);
  }
  await expectBooks({ runs: 2, paid: [10, 20] });
});

test('two files of one name and size both go through, at once', async ({ page, bank, shop }) => {
  await openWorkbench(page);
  expect(await page.evaluate(postTogether, ['1', '2'])).toEqual([201, 201]);
  const { rows } = await shop.ledger.execute('SELECT cents FROM payments ORDER BY cents');
  expect({ runs: bank.runs, cents: rows.map(({ cents }) => cents) }).toEqual({
    runs: 2,
    cents: [1000, 2000],
  });
});
