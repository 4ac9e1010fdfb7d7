import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: { outDir: "../dist/web", emptyOutDir: true, target: "es2023", reportCompressedSize: false },
  worker: { format: "es" },
  plugins: [
    react(),
    VitePWA({
      injectRegister: false,
      // Taking over at once lets the first visit go on working when the server stops.
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,svg}"],
        clientsClaim: true,
        maximumFileSizeToCacheInBytes: 2e7,
      },
      manifest: {
        name: "Bothy",
        short_name: "Bothy",
        description: "A workspace where people and AI agents work on the same files",
        theme_color: "#f4f4f1",
        background_color: "#f4f4f1",
        icons: [{ src: "icon.svg", sizes: "any", type: "image/svg+xml" }],
      },
    }),
  ],
});
