import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { standalone } from "../core/assets";
import { errors, showError } from "../state/errors";
import { forget, recent, refreshRecent, remembering, restore, setRemembering } from "../state/session";
import type { Session } from "../state/store";
import { IconButton } from "../widgets/Icon";

/** Typing an address is consent to fetch it. */
async function openAddress(text: string): Promise<void> {
  errors.value = [];
  const { openAddresses, parseAddress } = await import("../state/urls");
  await openAddresses([parseAddress("profile", text.includes("://") ? text : `http://${text}`)], false);
}

function OpenAddress(): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    openAddress(String(new FormData(event.currentTarget as HTMLFormElement).get("url")).trim()).catch(showError);
  };
  return (
    <section class="start-extra">
      <h2>Or fetch from a server</h2>
      <form class="row" noValidate onSubmit={submit}>
        <input
          type="url"
          name="url"
          class="grow"
          aria-label="Address of a profile"
          placeholder="http://localhost:6060/debug/pprof/profile?seconds=10"
        />
        <button type="submit" class="button">
          Open URL
        </button>
      </form>
    </section>
  );
}

async function reopen(id: string): Promise<void> {
  if (await restore(id, true)) return;
  await refreshRecent();
  showError("That profile is no longer in the browser's storage.");
}

function RecentRow({ session }: { session: Session }): JSX.Element {
  const title = session.profiles.join(", ");
  const time = new Date(session.time);
  return (
    <li class="row">
      <button type="button" class="recent row grow" onClick={() => reopen(session.id).catch(showError)}>
        <span class="grow clip">
          <strong>{title}</strong>{" "}
          <span class="muted">{session.binaries.length > 0 && `with ${session.binaries.slice(0, 8).join(", ")}`}</span>
        </span>
        <time class="muted" dateTime={time.toISOString()}>
          {time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
        </time>
      </button>
      <IconButton icon="cross" label={`Forget ${title}`} onClick={() => forget(session.id)} />
    </li>
  );
}

function Recent(): JSX.Element | null {
  useEffect(() => void refreshRecent(), []);
  const sessions = recent.value;
  if (!sessions || (!sessions.length && remembering.value)) return null;
  return (
    <section class="start-extra" aria-label="Recent profiles">
      <div class="row">
        <h2 class="grow">Recent profiles</h2>
        <label class="check muted">
          <input
            type="checkbox"
            checked={remembering.value}
            onChange={(event) => setRemembering(event.currentTarget.checked)}
          />
          Keep them in this browser
        </label>
        {sessions.length > 0 && (
          <button type="button" class="link" onClick={() => forget()}>
            Forget all
          </button>
        )}
      </div>
      {sessions.length > 0 && (
        <ul class="recent-list">
          {sessions.map((session) => (
            <RecentRow key={session.id} session={session} />
          ))}
        </ul>
      )}
    </section>
  );
}

export function StartExtras(): JSX.Element | null {
  return standalone ? null : (
    <>
      <OpenAddress />
      <Recent />
    </>
  );
}
