// What the page sends to src/api.rs, and what it gets back.

type Who = { archetype: string | null } | { saved: string } | { live: string };
type Numbers = Record<string, number>;

interface Subject {
  owner: Who;
  bases: Numbers;
  detach: [key: string | null, name: string | null][];
  attach: { bundle: string; params: Numbers }[];
  labels: string[];
}

interface Place {
  file: string;
  line: number;
  column: number;
}
interface Path {
  file: string;
  path: string[];
}

interface Problem {
  message: string;
  help: string | null;
  place: Place | null;
  excerpt: [before: string, marked: string, after: string] | null;
}

interface Status {
  revision: number;
  file: string | null;
  problems: Problem[];
  warnings: string[];
  archetypes: string[];
  saved: [id: string, archetype: string | null][];
  live: [id: string, archetype: string | null][];
}

interface Catalog {
  bundles: [name: string, description: string | null][];
  labels: string[];
  definitions: Path[];
}

interface Row {
  name: string;
  value: number;
  base: number | null;
  is_faulty: boolean;
}
type Params = [name: string, value: number][];

interface Sheet {
  rows: Row[];
  own: { key: string | null; name: string | null; params: Params }[];
  added: { params: Params; unmet: string[] }[];
}

interface Contribution {
  from: string;
  tag: string;
  value: number | null;
  formula: string | null;
  condition: string | null;
  description: string | null;
  why_not: string | null;
  place: Place | null;
}

interface Explained {
  attribute: string;
  owner: string | null;
  value: number;
  base: number;
  is_set: boolean;
  formula: string | null;
  place: Place | null;
  modifiers: Contribution[];
  model: string;
  stacked: number;
  rounded: number | null;
  bound: { side: "min" | "max"; value: number; place: Place | null } | null;
  faults: string[];
  inputs: number[];
}

interface Neighbour {
  name: string;
  value: number;
}

interface Detail {
  description: string | null;
  explanation: Explained[];
  inputs: Neighbour[];
  readers: Neighbour[];
  bases: string[];
}

interface Field {
  path: string[];
  text: string;
  line: number;
  is_chosen: boolean;
}

/** Each question: what it takes, and what it gives. */
interface Questions {
  status: [object, Status];
  catalog: [object, Catalog];
  sheet: [{ subject: Subject }, Sheet];
  detail: [{ subject: Subject; attribute: string }, Detail];
  plot: [
    {
      subjects: [string, Subject][];
      attribute: string;
      base: string;
      from: number | null;
      to: number | null;
    },
    { svg: string; warnings: string[]; from: number; to: number },
  ];
  definition: [{ at: Place | Path }, Path & { fields: Field[] }];
  edit: [Path & { shown: [string[], string][]; text: string }, Status];
}

/** One of the two loadouts. */
interface Slot {
  subject: Subject;
  sheet: Sheet | null;
  /** The values before the last change that moved any. */
  before: Map<string, number>;
  /** Why it has no values under the present rules. */
  error: string | null;
}
