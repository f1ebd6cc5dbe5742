import next from "eslint-config-next/core-web-vitals";
import { defineConfig, globalIgnores } from "eslint/config";
import typescript from "typescript-eslint";

const TESTS = ["**/*.test.ts", "e2e/**", "testing/**"];

export default defineConfig(
  globalIgnores([".next", ".quittance", "dist", "next-env.d.ts", "playwright-report", "scratch", "test-results"]),
  { files: ["app/**/*.tsx", "components/**/*.{ts,tsx}"], extends: [next] },
  typescript.configs.recommended,
  {
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "no-restricted-syntax": [
        "error",
        {
          selector: ":matches(ObjectExpression > SpreadElement, JSXSpreadAttribute) > ObjectExpression",
          message: "Write the fields out, one by one.",
        },
        {
          selector: ":matches(CallExpression, ConditionalExpression, UnaryExpression) > AssignmentExpression",
          message: "Give an assignment a statement of its own.",
        },
        {
          selector: "Property[key.name='refetchInterval']",
          message: "Every query follows changes by itself: see components/api/follow-changes.ts.",
        },
        {
          selector:
            "JSXOpeningElement[name.name='TextField'] > JSXAttribute[name.name='inputMode'][value.value='decimal']",
          message: "Use AmountField, which reads an amount however it is written.",
        },
        {
          selector:
            "JSXAttribute[name.name='onSubmit'] MemberExpression[property.name='update'] ObjectExpression CallExpression[callee.object.name='form'][arguments.0.value!=/^(reason|secret|overlapHours)$/]",
          message: "Use EditForm or EditDialog, which send only what the person changed.",
        },
        { selector: "ReturnStatement > UnaryExpression[operator='void']", message: "Do it, then return." },
      ],
    },
  },
  {
    files: ["**/*.{ts,tsx}"],
    ignores: TESTS,
    extends: [typescript.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/no-misused-promises": ["error", { checksVoidReturn: { attributes: false } }],
      "@typescript-eslint/no-non-null-assertion": "error",
    },
  },
);
