export * from 'submit-once/axios';
export * from 'submit-once/react';
