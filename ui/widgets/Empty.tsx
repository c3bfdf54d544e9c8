import type { ComponentChildren, JSX } from "preact";

/** What a view shows in place of content that it does not have. */
export function Empty({ title, children }: { title: string; children?: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** It appears late, so that quick answers do not flicker. A veil lets the outdated content show through. */
export function Loading({ veil }: { veil?: boolean }): JSX.Element {
  return <div class={veil ? "empty late veil" : "empty late"}>Working…</div>;
}
