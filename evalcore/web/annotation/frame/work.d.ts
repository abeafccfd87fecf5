// What passes between the server and the evaluator's screen, and what the browser keeps. Only the type checker reads it.

import type { Answers, Mount, Passage } from "./forms.js";

/** From `page.start_data`. */
export interface StartData {
  campaign: number;
  evaluator: number;
  /** Names everything that the browser keeps for this evaluator. */
  owner: string;
  staff: boolean;
  /** The address of the browser code. */
  code: string;
  firstReply?: Promise<Response>;
}

/** All that the logic needs from a browser, so that tests can stand in for one. */
export interface Browser {
  /** May throw, where storage is blocked. */
  storage(): Storage;
  fetch(url: string, options: RequestInit): Promise<Response>;
  /** Returns a function that cancels the call. */
  later(action: () => void, milliseconds: number): () => void;
  randomId(): string;
}

/** A digest of each text on a screen. */
export type Shown = Record<string, string>;

/** Ids are used again after a backup is restored, so a task is also known by its texts. */
export type Named = { assignment: number; shown?: Shown };

/** What a person has entered on a screen. */
export type Entered = { answers?: Answers<unknown> | null; note?: string | null; seconds?: number };

/** How many edits each tab has contributed to a draft. */
export type Version = Record<string, number>;

export type Neighbour = { source: Passage | null; output: Passage | null };

/** A task that Evalcore 0.1 left in a browser has neither `shown` nor `based_on`. */
export interface Task extends Named, Entered {
  position: number;
  kind?: string;
  practice?: boolean;
  /** With it, a server that was restored from before it gave this task still takes the answer. */
  ticket?: string[];
  content?: Record<string, unknown> | null;
  context?: { before: Neighbour[]; after: Neighbour[] }[] | null;
  suggested?: Answers<unknown> | null;
  /** The submissions that led to `answers`, oldest first. */
  based_on?: string[];
  draft?: SharedDraft | null;
}

/** The part of a draft that the server keeps too. */
export type SharedDraft = Entered & { version: Version };

export interface Draft extends SharedDraft, Named {
  /** Whether the server has this version. */
  saved?: boolean;
  /** Set for a correction or a refused answer, whose task is not among the open ones. */
  task?: Task;
  reason?: string;
  /** Written elsewhere without knowledge of this one. The evaluator chooses between them. */
  rival?: SharedDraft;
}

export type Answer = Entered & { task: Task; abandon?: boolean; version?: Version };
export type Entry = Answer & { id: string; madeAt: number; order?: number; resent?: boolean };

export interface Verdict {
  id: string;
  status: "saved" | "late" | "refused" | "conflict" | "gone";
  reason?: string;
  expected?: Answers<unknown>;
  /** With a conflict: the task, with the answer that counts. */
  task?: Task;
}

/** An answer that the server did not count, and that its author must look at again. */
export type Returned = Entry & { reason?: string; conflict?: boolean };
export type Notice = { id: string; reason: string; lost?: boolean };
export type Lesson = { task: Task; answers: Entered["answers"]; expected: Answers<unknown> };

export interface Campaign {
  protocol: string;
  form: unknown;
  title: string;
  instructions: string;
  wording: Record<string, string>;
  training?: boolean;
  can_abandon?: boolean;
}
export type MountedCampaign = Campaign & { mount: Mount };

/** From `work.next_tasks`. */
export interface Work {
  evaluator: { id: number; key: string; name: string; preview: boolean };
  campaign: Campaign;
  state: string;
  total: number;
  done: number;
  completion_code: string | null;
  crowd?: boolean;
  other_work?: number;
  /** How many of this person's answers have been adjudicated, in any round. */
  reviewed?: number | null;
  tasks: Task[];
}

/** Two versions of one answer or draft. */
export type Choice = { task: Task; mine: Entered; theirs: Entered; returned?: Returned; draft?: Draft };

/** What is on the screen: a task, a choice, a lesson or an ending. */
export interface View extends Entered {
  /** Equal keys mean that nothing needs redrawing. */
  key: string;
  task?: Task;
  choice?: Choice;
  lesson?: Lesson;
  ending?: string;
  /** Of the draft in the form. */
  version?: Version;
  /** Why the answer in the form was refused. */
  reason?: string;
  returned?: Returned;
  /** The form holds a correction or a refused answer that has not been submitted. */
  pending?: boolean;
  /** The evaluator has changed or asked for this screen, so news does not take it away. */
  kept?: boolean;
}
