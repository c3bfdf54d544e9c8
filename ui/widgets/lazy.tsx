import { signal } from "@preact/signals";
import type { FunctionComponent, JSX } from "preact";
import { showError } from "../state/errors";

/** A component whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);
  const fetchCode = async (): Promise<void> => {
    loaded.value = await load();
  };
  let asked = false;
  return (props: Props): JSX.Element | null => {
    if (!asked)
      fetchCode().catch(() =>
        showError("A part of the page could not be loaded. Check the connection, then reload the page."),
      );
    asked = true;
    const Component = loaded.value;
    return Component && <Component {...props} />;
  };
}
