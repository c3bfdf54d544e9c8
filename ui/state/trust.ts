// The core's answer to how far the profiles in view can be trusted. The page derives nothing from it.
import { computed, effect } from "@preact/signals";
import type { Checks } from "../core/protocol";
import { Latest } from "./latest";
import { shownProfiles } from "./profiles";
import { session } from "./session";
import { view } from "./view";
import { assessments, snapshot } from "./workspace";

const latest = new Latest("checks");

/** What an answer is about. The audit only adds to an answer, so the one before it may stay until then. */
const subject = computed(
  () => `${session.value.id} ${shownProfiles()}/${view.value.base} ${snapshot.value.description}`,
);

/** It is undefined while there is no answer yet, so that one profile's is never shown for another. */
export const checks = computed((): Checks | undefined => {
  const answer = latest.answer.value;
  return (answer?.refresh as string[] | undefined)?.[0] === subject.value ? answer?.result : undefined;
});

export function startChecking(): void {
  effect(() => {
    if (snapshot.value.description)
      latest.ask({ profiles: shownProfiles(), base: view.value.base ?? [] }, [subject.value, assessments.value]);
  });
}
