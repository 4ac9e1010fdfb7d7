// The first step of a job's first process: enter its folder, find its program as a shell would, and run it.

import { Errno } from "../abi/errno";
import { AT_FDCWD } from "../abi/files";
import { Call } from "../call";
import { find } from "../fs/lookup";
import { chdir } from "../fs/names";
import { tell } from "../jobs";
import { execute, missingProgram } from "./exec";
import { exitProcess } from "./exit";

const CANNOT_RUN = 126;
const NOT_FOUND = 127;

export class Launch {
  private hasEnteredFolder: bool = false;

  constructor(
    private folder: string,
    private args: string[],
    private variables: string[],
  ) {}

  /** PENDING, or NO_RESULT when the program runs or the process has ended. */
  attempt(): i32 {
    if (this.args.length === 0 || this.args[0].length === 0)
      return fail(CANNOT_RUN, "A command needs a program, and no word of it may hold a NUL.");
    if (this.folder.length > 0 && !this.hasEnteredFolder) {
      const error = chdir(this.folder);
      if (error)
        return error === Errno.PENDING ? error : fail(CANNOT_RUN, `${this.folder} is not a folder in the sandbox.`);
      this.hasEnteredFolder = true;
    }
    const name = this.args[0];
    const paths = this.candidates(name);
    let isRefused = false;
    for (let i = 0; i < paths.length; i++) {
      if (!find(AT_FDCWD, paths[i]) && Call.error !== Errno.PENDING) continue;
      const error = execute(AT_FDCWD, paths[i], 0, this.args.slice(), this.variables);
      if (error === Errno.PENDING || error === Errno.NO_RESULT) return error;
      if (error !== Errno.ACCES)
        return fail(error === Errno.NOENT ? NOT_FOUND : CANNOT_RUN, `${name} ${reasonOf(error)}.`);
      isRefused = true;
    }
    if (isRefused) return fail(CANNOT_RUN, `${name} is not an executable file.`);
    return fail(NOT_FOUND, `There is no program named ${name} in the sandbox${adviceOn(name)}.`);
  }

  private candidates(name: string): string[] {
    if (name.includes("/")) return [name];
    const paths: string[] = [];
    for (let i = 0; i < this.variables.length; i++) {
      if (!this.variables[i].startsWith("PATH=")) continue;
      const folders = this.variables[i].substring("PATH=".length).split(":");
      for (let n = 0; n < folders.length; n++) paths.push(folders[n].length > 0 ? `${folders[n]}/${name}` : name);
    }
    return paths;
  }
}

function adviceOn(name: string): string {
  if (name.includes(" ")) return "; to run a command line, give it to `sh -c`";
  const isHere = !name.includes("/") && find(AT_FDCWD, name) !== null;
  return isHere ? `; the one in this folder is ./${name}` : "";
}

function reasonOf(error: i32): string {
  if (error === Errno.NOENT) {
    return missingProgram().endsWith("\r")
      ? "has Windows line ends (CRLF), so its #! line names no program"
      : `needs an interpreter that is not in the sandbox: ${missingProgram()}`;
  }
  if (error === Errno.NOMEM || error === Errno.NOSPC) return "does not fit in the sandbox's memory";
  if (error === Errno.TOOBIG) return "was given more arguments than Linux allows";
  if (error === Errno.LOOP) return "names too long a chain of interpreters";
  return "is neither an x86-64 Linux program (ELF) nor a script that starts with #!";
}

function fail(exitCode: i32, sentence: string): i32 {
  tell(Call.process, sentence);
  exitProcess(exitCode << 8);
  return Errno.NO_RESULT;
}
