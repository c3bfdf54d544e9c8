import type { ComponentChildren, JSX } from "preact";

export interface Choice<T extends string> {
  value: T;
  label: string;
  badge?: ComponentChildren;
}

interface Props<T extends string> {
  label: string;
  choices: Choice<T>[];
  value: T;
  onChange: (value: T) => void;
}

/** Tabs for the element whose id is `panel`. */
export function Tabs<T extends string>({
  label,
  choices,
  value,
  onChange,
  panel,
}: Props<T> & { panel: string }): JSX.Element {
  const onKeyDown = (event: KeyboardEvent): void => {
    const at = choices.findIndex((choice) => choice.value === value);
    const to = { ArrowRight: at + 1, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    if (to === undefined || event.altKey) return;
    const next = (to + choices.length) % choices.length;
    event.preventDefault();
    onChange(choices[next].value);
    ((event.currentTarget as HTMLElement).children[next] as HTMLElement).focus();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {choices.map((choice) => (
        <button
          key={choice.value}
          type="button"
          role="tab"
          id={choice.value === value ? `${panel}-tab` : undefined}
          aria-selected={choice.value === value}
          aria-controls={panel}
          tabIndex={choice.value === value ? 0 : -1}
          onClick={() => onChange(choice.value)}
        >
          {choice.label}
          {choice.badge}
        </button>
      ))}
    </div>
  );
}

/** A row of buttons, of which one is pressed. */
export function Segments<T extends string>({ label, choices, value, onChange }: Props<T>): JSX.Element {
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice.value}
          type="button"
          aria-pressed={choice.value === value}
          onClick={() => onChange(choice.value)}
        >
          {choice.label}
        </button>
      ))}
    </fieldset>
  );
}

export function Select<T extends string>({ label, choices, value, onChange }: Props<T>): JSX.Element {
  return (
    <select
      aria-label={label}
      title={label}
      value={value}
      onChange={(event) => onChange(event.currentTarget.value as T)}
    >
      {choices.map((choice) => (
        <option key={choice.value} value={choice.value}>
          {choice.label}
        </option>
      ))}
    </select>
  );
}
