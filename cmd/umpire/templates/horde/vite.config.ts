import { defineConfig } from "vite";

export default defineConfig({
  root: "web",
  base: "./",
  build: { outDir: "../dist/page", emptyOutDir: true, chunkSizeWarningLimit: 1000 },
});
