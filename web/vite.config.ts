import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

/** KaTeX names each font in three formats, and every browser that runs the app takes the first. */
const woff2Only = {
  name: "woff2-only",
  enforce: "pre" as const,
  transform: (css: string, id: string): string | undefined =>
    id.endsWith("katex.min.css") ? css.replace(/,url\([^)]+\.(woff|ttf)\) format\("\w+"\)/g, "") : undefined,
};

export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    target: "es2023",
    reportCompressedSize: false,
    // The content security policy lets no font in as `data:`.
    assetsInlineLimit: 0,
    // The largest is the PDF reader, which loads only for a PDF.
    chunkSizeWarningLimit: 2000,
  },
  worker: { format: "es" },
  plugins: [
    woff2Only,
    react(),
    VitePWA({
      injectRegister: false,
      // Taking over at once lets the first visit go on working when the server stops.
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,svg,png,woff2,xlsx}"],
        // Other pages and a hub's API may share the app's folder, so only the app's own address is answered.
        navigateFallback: null,
        ignoreURLParametersMatching: [/./],
        clientsClaim: true,
        maximumFileSizeToCacheInBytes: 2e7,
      },
      manifest: {
        name: "Bothy",
        short_name: "Bothy",
        description: "A workspace where people and AI agents work on the same files",
        theme_color: "#f3f4f2",
        background_color: "#f3f4f2",
        icons: [
          { src: "icon.svg", sizes: "any", type: "image/svg+xml" },
          { src: "icon-512.png", sizes: "512x512", type: "image/png", purpose: "maskable" },
        ],
      },
    }),
  ],
});
