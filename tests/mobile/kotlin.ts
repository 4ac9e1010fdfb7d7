// Compiles the Kotlin sources, and runs the host on the JVM.

import { execFile, execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { EventEmitter, once } from "node:events";
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { unzipSync } from "fflate";
import { findProgram, lacks } from "../support/programs.ts";
import { ASSETS, type NativeSide } from "./native.ts";

const run = promisify(execFile);
const CACHE = resolve("node_modules/.cache/bothy-mobile");
const JARS = process.env.BOTHY_JARS ?? CACHE;
const SOURCES = "mobile-bridge/android/src";
const HOST = `${SOURCES}/main/kotlin/dev/bothy/host`;
const kotlinc = process.env.BOTHY_KOTLINC ?? findProgram("kotlinc");
const java = findProgram("java");

/** From BOTHY_JARS, or else through Maven with the repositories that it is configured with. */
async function artifact(coordinates: string) {
  const [, name, version, type = "jar", classifier] = coordinates.split(":");
  const path = join(JARS, `${[name, version, classifier].filter(Boolean).join("-")}.${type}`);
  const maven = findProgram("mvn");
  if (!existsSync(path) && maven) {
    await run(maven, ["-q", "-B", "dependency:copy", `-Dartifact=${coordinates}`, `-DoutputDirectory=${JARS}`]).catch(
      ({ stdout }) => console.warn(stdout),
    );
  }
  return lacks(existsSync(path), `Maven (or put ${coordinates} in the folder BOTHY_JARS)`) ? undefined : path;
}

async function artifacts(...all: string[]) {
  if (lacks(kotlinc && java, "Java 17 and Kotlin 2.3 (or set BOTHY_KOTLINC)")) return undefined;
  const paths = await Promise.all(all.map(artifact));
  return paths.includes(undefined) ? undefined : (paths as string[]);
}

/** Gives the jar. It is kept until a source changes, and a warning is an error. */
async function compile(sources: string[], classPath: string[], ...options: string[]) {
  const files = sources.flatMap((path) =>
    statSync(path).isFile() ? path : readdirSync(path, { recursive: true }).map((name) => join(path, `${name}`)),
  );
  const hash = createHash("sha256").update(classPath.join());
  for (const file of files.filter((name) => name.endsWith(".kt")).sort()) hash.update(readFileSync(file));
  const jar = join(CACHE, `${hash.digest("hex").slice(0, 16)}.jar`);
  if (existsSync(jar)) return jar;
  mkdirSync(CACHE, { recursive: true });
  const flags = ["-Werror", "-J-Xmx2g", "-J-XX:TieredStopAtLevel=1", "-cp", classPath.join(delimiter), ...options];
  await run(kotlinc as string, [...flags, "-d", `${jar}.new.jar`, ...sources]);
  renameSync(`${jar}.new.jar`, jar);
  return jar;
}

/** Undefined when a tool is lacking. Otherwise a function that gives the names of the classes. */
export async function androidCompiler() {
  const [android, archive] =
    (await artifacts(
      "org.robolectric:android-all:15-robolectric-12650502",
      "com.facebook.react:react-android:0.86.0:aar:release",
    )) ?? [];
  if (!android || !archive) return undefined;
  return async () => {
    const react = join(CACHE, "react-android.jar");
    mkdirSync(CACHE, { recursive: true });
    const wanted = unzipSync(readFileSync(archive), { filter: ({ name }) => name === "classes.jar" });
    for (const classes of Object.values(wanted)) writeFileSync(react, classes);
    return Object.keys(unzipSync(readFileSync(await compile([SOURCES], [android, react]))));
  };
}

/** Java's flags for trusting this certificate alone. */
export function flagsToTrust(certificate: string) {
  const store = `${certificate}.p12`;
  const keytool = join(dirname(realpathSync(java as string)), "keytool");
  const flags = ["-importcert", "-noprompt", "-file", certificate, "-keystore", store, "-storepass", "public"];
  execFileSync(keytool, flags, { stdio: "ignore" });
  return [`-Djavax.net.ssl.trustStore=${store}`, "-Djavax.net.ssl.trustStorePassword=public"];
}

/** Undefined when a tool is lacking. */
export async function kotlinHosts() {
  const jars = await artifacts("org.xerial:sqlite-jdbc:3.46.1.3", "org.json:json:20240303");
  if (!jars) return undefined;
  const compiled = await compile([HOST, "tests/mobile/JvmHost.kt"], jars, "-include-runtime");
  return (folder: string, javaFlags: string[] = []) => {
    const classPath = [compiled, ...jars].join(delimiter);
    const jvm = spawn(java as string, [...javaFlags, "-cp", classPath, "JvmHostKt", folder, ASSETS], {
      env: { LANG: "C.UTF-8" },
      stdio: ["pipe", "pipe", "inherit"],
    });
    const said = new EventEmitter();
    createInterface({ input: jvm.stdout }).on("line", (line) => {
      const space = line.indexOf(" ");
      said.emit(line.slice(0, space), line.slice(space + 1));
    });
    const order = (word: string, rest: string) => void (jvm.stdin.writable && jvm.stdin.write(`${word} ${rest}\n`));
    const side: NativeSide = {
      shown: [],
      onFrame: () => {},
      load: async () => {
        order("load", "");
        return JSON.parse((await once(said, "page"))[0]);
      },
      receive: (frame) => order("frame", frame),
      tell: (method, params) => order(method, JSON.stringify(params)),
      will: (person) => order("will", JSON.stringify(person)),
      close: () => void jvm.stdin.end(),
    };
    said.on("frame", (frame) => side.onFrame(frame)).on("shown", (shown) => side.shown.push(JSON.parse(shown)));
    return Object.assign(side, { said, order });
  };
}
