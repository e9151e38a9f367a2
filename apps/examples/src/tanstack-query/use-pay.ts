import { useMutation, useQueryClient, type UseMutationResult } from '@tanstack/react-query';
import type { AxiosInstance } from 'axios';
import { isDuplicate } from 'submit-once/axios';

export interface Receipt {
  paid: number;
}

export function usePay(api: AxiosInstance, cartId: string): UseMutationResult<Receipt, Error, number> {
  const queries = useQueryClient();
  return useMutation({
    async mutationFn(amount: number) {
      const response = await api
        .post<Receipt>('/api/payments', { amount }, { submitOnce: { intent: `pay:${cartId}` } })
        .catch((error: unknown) => {
          // A mutation shows its latest call, so a repeat must end as the first one does.
          if (isDuplicate<Receipt>(error)) return error.original;
          throw error;
        });
      return response.data;
    },
    onSuccess: () => queries.invalidateQueries({ queryKey: ['orders'] }),
  });
}
