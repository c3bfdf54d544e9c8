import { signal } from "@preact/signals";
import type { FunctionComponent, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Dialog } from "./Dialog";

/**
 * Some browsers, Firefox 153 among them, remember a failed import and never fetch it again. Only a reload helps there.
 * It is offered once a retry has failed, and left to the user, because it may lose what is open.
 */
function LoadFailure({ retried, onRetry }: { retried: boolean; onRetry: () => void }): JSX.Element {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    ref.current?.scrollIntoView({ block: "nearest" });
    performance.mark("trueflame:error");
  }, []);
  return (
    <div ref={ref} class="load-failure">
      <p role="alert">
        {retried
          ? "This part of the page still could not be loaded. If the connection works, reload the page."
          : "This part of the page could not be loaded. Check the connection, then retry."}
      </p>
      <div class="row">
        <button type="button" class="button" onClick={onRetry}>
          Retry
        </button>
        {retried && (
          <button type="button" class="button" onClick={() => location.reload()}>
            Reload the page
          </button>
        )}
      </div>
    </div>
  );
}

/**
 * A component whose code is fetched when it is first shown. If that fails, a message takes its place.
 * A component that is given `onClose` is a dialog, so its message is one too.
 */
export function lazy<Props extends object>(load: () => Promise<FunctionComponent<Props>>): FunctionComponent<Props> {
  const loaded = signal<FunctionComponent<Props> | null>(null);

  function Fetching({ onClose }: { onClose?: () => void }): JSX.Element | null {
    const [failures, setFailures] = useState(0);
    const fetchCode = async (): Promise<void> => {
      try {
        loaded.value = await load();
      } catch {
        setFailures((before) => before + 1);
      }
    };
    useLayoutEffect(() => void fetchCode(), []);
    if (failures === 0) return null;
    const message = <LoadFailure retried={failures > 1} onRetry={fetchCode} />;
    if (!onClose) return message;
    return (
      <Dialog title="Loading failed" onClose={onClose}>
        {message}
      </Dialog>
    );
  }

  return (props: Props): JSX.Element => {
    const Component = loaded.value;
    return Component ? <Component {...props} /> : <Fetching {...props} />;
  };
}
