// Choosing what to show when several profiles are open.
import { useSignal } from "@preact/signals";
import type { JSX } from "preact";
import { plural } from "../state/format";
import { closeProfiles, offer, shownProfiles, showProfiles } from "../state/open";
import { view } from "../state/view";
import { profiles } from "../state/workspace";
import { Segments } from "../widgets/Choices";
import { Dialog } from "../widgets/Dialog";
import { Icon, IconButton } from "../widgets/Icon";

/** Profiles often share a name, so those that do are numbered in the order opened. */
export function profileName(id: number): string {
  const name = profiles.value.find((p) => p.id === id)?.name ?? "";
  const namesakes = profiles.value.filter((p) => p.name === name);
  return namesakes.length > 1 ? `${name} (${namesakes.findIndex((p) => p.id === id) + 1})` : name;
}

export function namesOf(ids: number[]): string {
  return ids.length > 2 ? plural(ids.length, "profile") : ids.map(profileName).join(" + ");
}

export function OfferCard(): JSX.Element | null {
  if (!offer.value) return null;
  const { before, after, view: from, together } = offer.value;
  const dismiss = (): void => {
    offer.value = null;
  };
  const replace = (): void => {
    void showProfiles(after, []).then(() => closeProfiles(before));
  };
  return (
    <section class="toast offer" aria-label="Several profiles">
      <div class="toast-text">
        <p>
          <strong>Showing {namesOf(together ? before : after)}.</strong> Also open: {namesOf(together ? after : before)}
          .
        </p>
      </div>
      <button
        type="button"
        class="button primary"
        title={`Before: ${namesOf(before)}. After: ${namesOf(after)}.`}
        onClick={() => showProfiles(after, before, from)}
      >
        Compare
      </button>
      <button type="button" class="button" onClick={() => showProfiles([...before, ...after], [], from)}>
        Merge
      </button>
      <button type="button" class="button" title={`Close ${namesOf(before)}`} onClick={replace}>
        Replace
      </button>
      <IconButton icon="cross" label="Decide later" onClick={dismiss} />
    </section>
  );
}

type Role = "shown" | "base" | "off";

function ProfileRow({ id, samples }: { id: number; samples: number }): JSX.Element {
  const [shown, base] = [shownProfiles(), view.value.base ?? []];
  const others = (ids: number[]): number[] => ids.filter((other) => other !== id);
  const setRole = (role: Role): void => {
    let nextShown = role === "shown" ? [...others(shown), id] : others(shown);
    // Something must be shown, so the newest other profile steps in.
    if (!nextShown.length) nextShown = others(profiles.value.map((p) => p.id)).slice(-1);
    const nextBase = (role === "base" ? [...others(base), id] : others(base)).filter((b) => !nextShown.includes(b));
    if (nextShown.length) void showProfiles(nextShown, nextBase);
  };
  return (
    <li>
      <span class="grow clip">
        {profileName(id)} <span class="muted">{plural(samples, "stack")}</span>
      </span>
      <Segments<Role>
        label={`Role of ${profileName(id)}`}
        choices={[
          { value: "shown", label: "Show" },
          { value: "base", label: "Base" },
          { value: "off", label: "Off" },
        ]}
        value={shown.includes(id) ? "shown" : base.includes(id) ? "base" : "off"}
        onChange={setRole}
      />
      <IconButton icon="cross" label={`Close ${profileName(id)}`} onClick={() => closeProfiles([id])} />
    </li>
  );
}

/** What is being shown. It opens the list of profiles. */
export function ProfilesButton(): JSX.Element {
  const open = useSignal(false);
  const setOpen = (value: boolean) => (): void => {
    open.value = value;
  };
  const { base } = view.value;
  const title = `${base ? `${namesOf(base)} → ` : ""}${namesOf(shownProfiles())}`;
  return (
    <>
      <button
        type="button"
        class="button quiet profile-name"
        title={title}
        aria-haspopup="dialog"
        onClick={setOpen(true)}
      >
        <span class="clip">{title}</span>
        <Icon name="down" />
      </button>
      {open.value && (
        <Dialog title="Profiles" onClose={setOpen(false)}>
          <p class="muted">Profiles that are shown together are merged. Make one the base to compare with it.</p>
          <ul class="profile-list">
            {profiles.value.map(({ id, samples }) => (
              <ProfileRow key={id} id={id} samples={samples} />
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}
