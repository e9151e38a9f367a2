export { QueryClient, QueryClientProvider, useMutation } from '@tanstack/react-query';
export { setupCache } from 'axios-cache-interceptor';
