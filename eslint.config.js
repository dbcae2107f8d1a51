import js from '@eslint/js';
import globals from 'globals';

export default [
  {ignores: ['.venv/', 'dist/']},
  js.configs.recommended,
  // These are joined into one module, so each uses names that the ones before it declare.
  {files: ['autograd/stepping/player.js', 'autograd/worksheet/*.js'], ignores: ['**/choose_student.js'], languageOptions: {sourceType: 'script'}},
  {languageOptions: {globals: globals.browser}, rules: {eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error'}},
];
