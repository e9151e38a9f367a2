import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Masthead } from '../../masthead.js';
import { Lab } from './lab.js';

createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <Masthead path="/lab" />
    <Lab />
  </StrictMode>,
);
