import { defineConfig } from "vite";

export default defineConfig({
  root: "web",
  base: "./",
  build: {
    outDir: "../dist/page",
    emptyOutDir: true,
    chunkSizeWarningLimit: 2000, // kB; a game engine is most of that
    // `umpire dev` needs a source map to find an error's file and line. Go embeds no name that starts with a dot.
    sourcemap: process.env.UMPIRE_DEV ? "hidden" : false,
    rolldownOptions: { output: { sourcemapFileNames: ".maps/[name]-[chunkhash].js.map" } },
  },
});
