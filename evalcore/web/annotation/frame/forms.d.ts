// What the server sends to a protocol's form, and what the form gives back. Only the type checker reads this file.

/** Code points of a text, with an exclusive end. */
export type Span = { start: number; end: number };

export type Cell = Span & { header?: boolean; highlight?: boolean; colspan?: number; rowspan?: number };
export type Layout = { kind: "attributes" | "triples" | "table"; captions?: Span[]; rows: Cell[][] };

/** From `markdown.layout`. A pair of numbers is a range of the text. */
export type Markdown = { kind: "markdown"; children: MarkdownChild[] };
export type MarkdownChild =
  string | [number, number] | { tag: keyof HTMLElementTagNameMap; start?: number; children: MarkdownChild[] };

/** From `text.passage`. A text in which errors are marked has `tokens`, and `clusters` for its longer characters. */
export interface Passage {
  text: string;
  lang: string;
  dir: string;
  tokens?: [number, number][];
  clusters?: [number, number][];
  layout?: Layout | Markdown | null;
  is_data?: boolean;
}

/** From `Protocol.texts`. */
export type Texts = { source?: Passage; reference?: Passage; outputs: Passage[] };

/** Without choices it is a slider. */
export type Question = { text: string; choices: string[]; low?: string; high?: string };

/** From `Comparison.form`. */
export type Comparing = { question: string; criteria: { name: string; text: string }[] };

export type Severity = { name: string; description?: string };
export interface ErrorType {
  name: string;
  description?: string;
  side: "output" | "source" | "either";
  omission: boolean;
  for_empty: boolean;
}

/** Errors have no type in ESA. */
export type Kind = { type?: string; severity: string };
export type MarkedError = Span & Kind & { side: "output" | "source"; reason?: string; correction?: string };

/** Keys, and what they do. */
export type Shortcut = [string, string];

/** One answer for each item on the screen. A draft or a suggestion may be incomplete. */
export type Answers<Answer> = (Partial<Answer> | null)[];

export interface FormOptions<Settings = unknown, Content = unknown, Answer = unknown> {
  form: Settings;
  content: Content;
  answers: Answers<Answer> | null;
  suggested?: Answers<Answer> | null;
  changed(): void;
  submit(): void;
  seconds(): number;
  readOnly: boolean;
  t(english: string, values?: Record<string, string | number>): string;
  ui: typeof import("./ui.js");
}

export interface Form<Answer = unknown> {
  answers(): Answers<Answer>;
  /** What keeps the answer from being submitted, if anything. */
  problem(): string | null;
  focus(): void;
  keys?: Shortcut[];
}

/** The default export of a protocol's `form.js`. */
export type Mount<Settings = unknown, Content = unknown, Answer = unknown> = (
  root: HTMLElement,
  options: FormOptions<Settings, Content, Answer>,
) => Form<Answer>;

export type Child = Node | string | null | undefined | false | Child[];
export type Listeners = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => unknown;
};
export type Attributes = Listeners & Record<string, unknown>;
