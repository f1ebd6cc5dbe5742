/** Imports point one way: cli → tools → server → lib → db, and app → components, server, lib. */
const MAY_NOT_IMPORT = {
  db: "app|cli|components|lib|server|tools",
  lib: "app|cli|components|server|tools",
  server: "app|cli|components|tools",
  tools: "app|cli|components",
  components: "app|cli|server|tools",
  app: "cli|tools",
};
/** The layers of lib/. Each imports only those before it. */
const LAYERS = ["kernel", "providers", "registers", "books", "intake", "finance", "oversight", "service"];
const INDEPENDENT_CHECKS = "lib/oversight/verification/(independent|contract)/";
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
    ...LAYERS.map((layer, index) => ({
      name: `${layer}-imports-earlier-layers`,
      severity: "error",
      from: { path: `^lib/${layer}/`, pathNot: TEST },
      to: { path: "^lib/", pathNot: `^lib/(${LAYERS.slice(0, index + 1).join("|")})/` },
    })),
    {
      name: "lib-holds-only-layers",
      severity: "error",
      from: {},
      to: { path: "^lib/", pathNot: `^lib/(${LAYERS.join("|")})/` },
    },
    {
      name: "independent-checks-share-no-code-with-booking",
      severity: "error",
      from: { path: `^${INDEPENDENT_CHECKS}`, pathNot: TEST },
      to: { path: "^lib/", pathNot: `^(lib/kernel/|${INDEPENDENT_CHECKS})` },
    },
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
      from: { path: "^(cli|db|lib|server|tools)/", pathNot: TEST },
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
