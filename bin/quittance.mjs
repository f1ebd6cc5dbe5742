#!/usr/bin/env node
// Libraries read this as they load, and some relax their checks outside production.
process.env.NODE_ENV = "production";
await import("../dist/main.js");
