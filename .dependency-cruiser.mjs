/** Imports point one way: cli → server → lib → db, and app → components, server, lib. */
const MAY_NOT_IMPORT = {
  db: "app|cli|components|server",
  lib: "app|cli|components|server",
  server: "app|cli|components",
  components: "app|cli|server",
  app: "cli",
};
const TEST = "\\.test\\.ts$";
const AT_RUN_TIME = { dependencyTypesNot: ["type-only"] };

const config = {
  forbidden: [
    ...Object.entries(MAY_NOT_IMPORT).map(([folder, above]) => ({
      name: `${folder}-imports-downwards`,
      severity: "error",
      from: { path: `^${folder}/`, pathNot: TEST },
      to: { path: `^(${above}|bench|e2e|testing)/` },
    })),
    {
      name: "lib-knows-no-framework",
      severity: "error",
      from: { path: "^(db|lib)/" },
      to: { path: "^node_modules/(next|react|react-dom)/" },
    },
    {
      name: "pages-use-the-api",
      severity: "error",
      from: { path: "^(app|components)/", pathNot: ["^app/api/", TEST] },
      to: { path: "^(server/|db/client|node_modules/postgres/)", ...AT_RUN_TIME },
    },
    {
      name: "installed-code-needs-no-development-package",
      severity: "error",
      from: { path: "^(cli|db|lib|server)/", pathNot: TEST },
      to: { dependencyTypes: ["npm-dev"], ...AT_RUN_TIME },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsConfig: { fileName: "tsconfig.json" },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};

export default config;
