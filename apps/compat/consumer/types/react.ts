import { createElement, type ReactElement } from 'react';
import { useSubmit } from 'submit-once/react';

export function Checkout(): ReactElement {
  const pay = useSubmit(async (form: FormData) => form.getAll('item').length);
  const count: number = pay.status === 'succeeded' && !pay.restored ? pay.data : 0;
  // @ts-expect-error It submits what the function takes.
  void pay.submit(1);
  return createElement('form', pay.formProps, createElement('button', pay.buttonProps, count));
}
