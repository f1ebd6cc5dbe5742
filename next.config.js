/** @type {import("next").NextConfig} */
const config = {
  poweredByHeader: false,
  agentRules: false,
  // `npm run check` does this; a start should not wait for it.
  typescript: { ignoreBuildErrors: true },
  images: { unoptimized: true },
  turbopack: { root: import.meta.dirname },
  // A style sheet of its own would hold the first paint back for a round trip.
  experimental: { inlineCss: true, turbopackSourceMaps: false, serverSourceMaps: false },
};

export default config;
