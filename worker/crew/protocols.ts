// The protocols that ship with Bothy.
// In a prompt or a path, {name} is the builder's, and {spec} and {plan} its documents.

export interface Phase {
  readonly name: string;
  readonly prompt: string;
  /** The phase must write it, and its gate and its reviews are about it. */
  readonly document?: string;
  /** Its reply is what later phases go on, so they are given it even in a new conversation. */
  readonly reports?: boolean;
  /** It changes the project itself, so the project's checks must pass. */
  readonly builds?: boolean;
  /** Run in the sandbox, besides the project's. */
  readonly checks?: readonly string[];
  readonly isReviewed?: boolean;
  /** It is taken once for each step of the plan. */
  readonly followsPlan?: boolean;
  readonly gate?: string;
  /** Once its gate is open the work can be merged, and the next phase waits for that. */
  readonly merges?: boolean;
}

export interface Protocol {
  readonly about: string;
  /** After this many rounds of mending in one phase, a person is asked. */
  readonly maxRounds: number;
  readonly phases: readonly Phase[];
}

export const DOCUMENTS = { spec: "docs/specs/{name}.md", plan: "docs/plans/{name}.md" } as const;

const SPECIFY: Phase = {
  name: "specify",
  document: DOCUMENTS.spec,
  isReviewed: true,
  prompt: `Write the specification in {spec}, and change nothing else.

Read the code that the task touches first, and try the present behaviour where you can. Then say:
- the problem, as whoever has it would put it, and what happens today
- what must be true afterwards, as statements that a test could fail
- what is deliberately left out
- the approaches that you weighed, and why you prefer one
- what could break for existing users or data, and the questions that only a person can answer

Say what and why, and leave how for the plan. One page is usually enough.`,
};

const PLAN: Phase = {
  name: "plan",
  document: DOCUMENTS.plan,
  isReviewed: true,
  prompt: `Write the plan in {plan}, and change nothing else. If {spec} exists, the plan must meet all of it.

Read the code first, and name real files and functions. Head each step "## Step 1: its title", and so on. A step leaves
the project working, can be reviewed in one sitting, and says which test will show that it is done. Put the riskiest
step first. Use as few steps as the work needs: one is fine.`,
};

const CRAFT = `Follow the conventions of the code around you, and reuse what is there. Add a test that fails without your change.
Run the project's tests, and mend what you broke; never weaken a test to make it pass. Leave unrelated code alone, and
update any document that your change makes untrue.`;

const IMPLEMENT: Phase = { name: "implement", builds: true, prompt: `Do the task.\n\n${CRAFT}` };
const KEEP_TO_PLAN =
  "A person may have approved the plan, so do not edit it; its REVIEW comments count as part of it. " +
  "Where it proves wrong, do what is right and say so.";
const IMPLEMENT_PLAN: Phase = { ...IMPLEMENT, prompt: `Carry out {plan}. ${KEEP_TO_PLAN}\n\n${CRAFT}` };
const IMPLEMENT_STEP: Phase = {
  ...IMPLEMENT,
  followsPlan: true,
  isReviewed: true,
  prompt: `Carry out this step of {plan}, and no later one: {step}\n${KEEP_TO_PLAN}\n\n${CRAFT}`,
};

const REVIEW: Phase = {
  name: "review",
  isReviewed: true,
  gate: "pr",
  merges: true,
  prompt: `Read everything that you have changed as a strict reviewer would, against the task. Look for what is missing, for
bad input and failures that are not handled, and for leftovers from your experiments. Mend what you find.

If you learned something that would save the next builder real time, add a line about it to LESSONS.md.

Then reply with the description for the pull request: what changed and why, how you checked it, and what you did not do.`,
};

const VERIFY: Phase = {
  name: "verify",
  gate: "verified",
  prompt: `Your work has been merged, and your worktree now shows the result. Change nothing.

Go through each statement of {spec} as a user would, by running the project. Reply with what you ran and saw for each,
and say plainly which do not hold or could not be checked.`,
};

const INVESTIGATE: Phase = {
  name: "investigate",
  reports: true,
  prompt: `Find the cause of the fault, and do not mend it yet.

Reproduce it with the smallest input that you can, and follow it to the line where things first go wrong. Look for other
places with the same mistake. Reply with the reproduction, the cause and the fix that you intend. If you cannot
reproduce it, say what you tried and do not guess.`,
};

const FIX: Phase = {
  name: "fix",
  builds: true,
  prompt: `Write a test that shows the fault, and watch it fail. Then mend the cause that you found, and not its symptom.\n\n${CRAFT}`,
};

const protocol = (about: string, ...phases: Phase[]): Protocol => ({ about, maxRounds: 3, phases });

export const SHIPPED: Readonly<Record<string, Protocol>> = {
  air: protocol("Implement and review: for a small, clear task", IMPLEMENT, REVIEW),
  bugfix: protocol("Find the cause, then mend it with a test", INVESTIGATE, FIX, REVIEW),
  pir: protocol(
    "You approve the plan, try the work, and approve the change",
    { ...PLAN, gate: "plan" },
    { ...IMPLEMENT_PLAN, gate: "dev" },
    REVIEW,
  ),
  spir: protocol(
    "For large work: you approve the spec and the plan, and each step is reviewed",
    { ...SPECIFY, gate: "spec" },
    { ...PLAN, gate: "plan" },
    IMPLEMENT_STEP,
    REVIEW,
    VERIFY,
  ),
  aspir: protocol(
    "The same, with only reviewers for the spec and the plan",
    SPECIFY,
    PLAN,
    IMPLEMENT_STEP,
    REVIEW,
    VERIFY,
  ),
};

export const stepsIn = (plan: string): string[] =>
  Array.from(plan.matchAll(/^#{2,3} +((?:Step|Phase) \d.*)$/gim), ([, title = ""]) => title.trim());
