import type { JSX } from "preact";
import { answerFetchRequest, fetchRequest } from "../state/addresses";
import { Dialog } from "../widgets/Dialog";

/** Asks before a link makes the browser contact another site. */
export function FetchDialog(): JSX.Element | null {
  if (!fetchRequest.value) return null;
  const { urls } = fetchRequest.value;
  const hosts = new Set(urls.map((url) => url.host));
  return (
    <Dialog title="Fetch from another site?" onClose={() => answerFetchRequest(false)}>
      <div class="dialog-form">
        <p>This link opens files from {[...hosts].join(" and ")}:</p>
        <ul class="address-list mono">
          {urls.map((url) => (
            <li key={url.href}>{url.href}</li>
          ))}
        </ul>
        <p class="muted">
          The server will see your IP address. A live profiler is also asked to name the addresses in its profile.
        </p>
        <div class="row">
          <button type="button" class="button" onClick={() => answerFetchRequest(false)}>
            Cancel
          </button>
          <button type="button" class="button primary" onClick={() => answerFetchRequest(true)}>
            Fetch
          </button>
        </div>
      </div>
    </Dialog>
  );
}
