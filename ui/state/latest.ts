import { signal, untracked } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { call } from "../core/client";
import { Cancelled, Lost } from "../core/connection";
import type { Args, Op, Result } from "../core/requests";
import { messageOf } from "./errors";
import { revision } from "./workspace";

export interface Answer<K extends Op> {
  args: Args<K>;
  revision: number;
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

  /** Repeating a question does nothing until the revision changes, to which this subscribes its caller. */
  ask(args: Args<K>, refresh?: unknown): void {
    const question = { args, revision: revision.value };
    const key = JSON.stringify([question, refresh]);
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
