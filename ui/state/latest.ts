import { signal, untracked } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { call } from "../core/client";
import { Cancelled, Lost } from "../core/connection";
import type { Args, Op, Result } from "../core/protocol";
import { messageOf } from "./errors";
import { revision } from "./workspace";

export interface Answer<K extends Op> {
  args: Args<K>;
  revision: number;
  /** What else, in the asker's eyes, the answer depends on. */
  refresh?: unknown;
  result?: Result<K>;
  error?: string;
}

/**
 * The answer to the newest question of one kind. Only one is with the worker
 * at a time and only the newest waits behind it, so stale ones are never computed.
 */
export class Latest<K extends Op> {
  readonly answer = signal<Answer<K> | null>(null);
  private asked = "";
  private next?: Answer<K>;
  private running?: AbortController;

  constructor(private readonly op: K) {}

  /** Repeating a question does nothing until `refresh` or the revision changes. Its caller is subscribed to the latter. */
  ask(args: Args<K>, refresh?: unknown): void {
    const question = { args, revision: revision.value, refresh };
    const key = JSON.stringify(question);
    if (key === this.asked) return;
    this.asked = key;
    this.next = question;
    if (this.running) this.running.abort();
    else void untracked(() => this.run());
  }

  stop(): void {
    this.asked = "";
    this.next = undefined;
    this.running?.abort();
  }

  private async run(): Promise<void> {
    while (this.next) {
      const question = this.next;
      this.next = undefined;
      this.running = new AbortController();
      try {
        this.answer.value = {
          ...question,
          result: await call(this.op, question.args, { signal: this.running.signal }),
        };
      } catch (error) {
        const stale = this.next || error instanceof Cancelled || error instanceof Lost;
        if (!stale) this.answer.value = { ...question, error: messageOf(error) };
      }
    }
    this.running = undefined;
  }
}

/** Keeps a component supplied with an answer. While args is null, it keeps the last. */
export function useAnswer<K extends Op>(op: K, args: Args<K> | null, refresh?: unknown): Answer<K> | null {
  const latest = useMemo(() => new Latest(op), [op]);
  useLayoutEffect(() => () => latest.stop(), [latest]);
  if (args) latest.ask(args, refresh);
  else latest.stop();
  return latest.answer.value;
}
