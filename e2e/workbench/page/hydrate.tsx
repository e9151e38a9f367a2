import { StrictMode } from 'react';
import { hydrateRoot } from 'react-dom/client';
import { connect } from './settings.js';
import { Workbench } from './workbench.js';

const root = document.getElementById('root')!;
const settings = JSON.parse(decodeURIComponent(root.dataset.settings!));
const connection = connect(settings);

// For tests that call axios with no hook in between.
Object.assign(window, connection);

hydrateRoot(
  root,
  <StrictMode>
    <Workbench settings={settings} {...connection} />
  </StrictMode>,
);
