// A component whose code loads when it is first rendered. React's own `lazy` keeps its fallback up for 300 ms at least.

import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Loading } from "./empty.tsx";

/** A failure to load goes to the nearest boundary. */
export function lazy<Props extends object>(
  load: () => Promise<{ readonly default: ComponentType<Props> }>,
  meanwhile: ReactNode = <Loading />,
): ComponentType<Props> {
  let known: ComponentType<Props> | undefined;
  return function Lazy(props: Props): ReactNode {
    const [Loaded, setLoaded] = useState(() => known);
    useEffect(() => {
      if (Loaded) return;
      load().then(
        (module) => {
          known = module.default;
          setLoaded(() => known);
        },
        (error: unknown) =>
          setLoaded(() => {
            throw error;
          }),
      );
    }, [Loaded]);
    return Loaded ? <Loaded {...props} /> : meanwhile;
  };
}
