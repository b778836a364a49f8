// Run from the repository's root, so that it also covers the report's script.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig({ ignores: ["**/dist"] }, js.configs.recommended, {
  files: ["**/*.ts", "server/**/*.js"],
  extends: typescript.configs.strictTypeChecked,
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "no-undef": "off", // tsc finds these
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
  },
});
