// Keeps the app's own files for offline use, and holds an update back until the person asks for it.

import { useEffect, useState } from "react";

export interface Installation {
  readonly isKept: boolean;
  /** Present while a newer version waits. It reloads the page. */
  readonly update?: () => void;
}

export function useInstallation(): Installation {
  const [isKept, setIsKept] = useState(false);
  const [update, setUpdate] = useState<() => void>();
  useEffect(() => {
    navigator.storage?.persist?.();
    if (!("serviceWorker" in navigator)) return;
    navigator.serviceWorker.ready.then(() => setIsKept(true));
    import("workbox-window").then(({ Workbox }) => {
      const workbox = new Workbox("sw.js");
      workbox.addEventListener("waiting", () =>
        setUpdate(() => () => {
          workbox.addEventListener("controlling", () => location.reload());
          workbox.messageSkipWaiting();
        }),
      );
      // With no network this fails, and the worker that is already there goes on serving.
      workbox.register().catch(() => {});
    });
  }, []);
  return { isKept, update };
}
