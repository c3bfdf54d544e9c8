import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { standalone } from "../core/assets";
import { openTypedAddress } from "../state/addresses";
import { forget, openRecent, recent, refreshRecent } from "../state/keeping";
import { startOnce } from "../state/open";
import type { StoredSession } from "../state/store";
import { listed } from "../state/words";
import { firstClick } from "../widgets/clicks";
import { IconButton } from "../widgets/Icon";
import { KeepingCheckbox } from "./Keeping";

function OpenAddress(): JSX.Element {
  const submit = (event: Event): void => {
    event.preventDefault();
    const text = String(new FormData(event.currentTarget as HTMLFormElement).get("url")).trim();
    void startOnce(() => openTypedAddress(text));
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

function RecentRow({ session }: { session: StoredSession }): JSX.Element {
  const title = session.profiles.join(", ");
  const time = new Date(session.time);
  return (
    <li class="row">
      <button type="button" class="recent row grow" onClick={() => openRecent(session.id)}>
        <span class="grow clip">
          <strong>{title}</strong>{" "}
          <span class="muted">{session.binaries.length > 0 && `with ${listed(session.binaries, 8)}`}</span>
        </span>
        <time class="muted" dateTime={time.toISOString()}>
          {time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" })}
        </time>
      </button>
      <IconButton icon="cross" label={`Forget ${title}`} onClick={firstClick(() => forget(session.id))} />
    </li>
  );
}

function Recent(): JSX.Element | null {
  useEffect(() => void refreshRecent(), []);
  const sessions = recent.value;
  if (!sessions) return null;
  return (
    <section class="start-extra" aria-label="Recent profiles">
      <div class="row">
        <h2 class="grow">Recent profiles</h2>
        <KeepingCheckbox />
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
