/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  agentRules: false,
  // `npm run check` does this; a start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  turbopack: { root: import.meta.dirname },
  experimental: { turbopackSourceMaps: false, serverSourceMaps: false },
};

export default config;
