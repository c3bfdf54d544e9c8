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

/** It fades in late, so that quick answers do not flicker. */
export function Loading(): JSX.Element {
  return <div class="empty late">Working…</div>;
}
