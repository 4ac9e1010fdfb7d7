// A small project for each environment: its files, the script that builds and tests it, and what that prints.

export interface Project {
  readonly files: Record<string, string>;
  readonly script: string;
  readonly printed: string;
}

const python: Project = {
  files: {
    "test_work.py": `
import asyncio, sqlite3
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
import pytest

@pytest.mark.parametrize("Pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_pools(Pool):
    with Pool(3) as pool:
        assert list(pool.map(sum, [range(n) for n in (10, 100, 1000)])) == [45, 4950, 499500]

def test_subprocess():
    async def shout():
        child = await asyncio.create_subprocess_exec("tr", "a-z", "A-Z", stdin=-1, stdout=-1)
        return (await child.communicate(b"hi"))[0]
    assert asyncio.run(shout()) == b"HI"

def test_database():
    assert sqlite3.connect("work.db").execute("select 6 * 7").fetchone() == (42,)
`,
  },
  script: "pytest -q | grep -o '^[0-9]* passed'",
  printed: "4 passed\n",
};

const data: Project = {
  files: {
    "costs.csv": "team,cost\na,1.5\nb,2\na,3\n",
    "report.py": `
import pandas
pandas.read_csv("costs.csv").groupby("team").sum().to_excel("costs.xlsx")
print(pandas.read_excel("costs.xlsx").values.tolist())
`,
  },
  script: "python report.py",
  printed: "[['a', 4.5], ['b', 2.0]]\n",
};

const WORKERS = `
import { Worker, isMainThread, workerData } from "node:worker_threads";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer, get } from "node:http";

if (isMainThread) {
  const shared = new Int32Array(new SharedArrayBuffer(4));
  await Promise.all([1, 2].map(() => once(new Worker(new URL(import.meta.url), { workerData: shared }), "exit")));
  const server = createServer((_, response) => response.end(execFileSync("echo", [\`\${shared[0]}\`])));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const [response] = await once(get({ host: "127.0.0.1", port: server.address().port, agent: false }), "response");
  for await (const piece of response) process.stdout.write(piece);
  server.close();
} else for (let i = 0; i < 100000; i++) Atomics.add(workerData, 0, 1);
`;

const node: Project = {
  files: { "package.json": '{ "scripts": { "start": "node main.mjs" } }', "main.mjs": WORKERS },
  script: "npm start --silent",
  printed: "200000\n",
};

const bun: Project = {
  files: {
    "main.mjs": WORKERS,
    "sum.ts": "export const sum = (all: number[]): number => all.reduce((a, b) => a + b, 0);",
    "sum.test.ts": `import { expect, test } from "bun:test"; import { sum } from "./sum";
      test("sum", () => expect(sum(Array.from({ length: 1e6 }, (_, n) => n))).toBe(499999500000));`,
  },
  script: "bun main.mjs; bun test 2>&1 | grep -o '[0-9]* pass'; bun build sum.ts | grep -c reduce",
  printed: "200000\n1 pass\n1\n",
};

const c: Project = {
  files: {
    Makefile: "CFLAGS = -O2\nLDLIBS = -lm\nmain: main.o count.o\n",
    "count.c": "_Atomic long total;\nvoid *count(void *_) { for (int i = 0; i < 100000; i++) total++; return 0; }\n",
    "main.c": String.raw`
#include <math.h>
#include <pthread.h>
#include <stdio.h>
extern _Atomic long total;
void *count(void *);
int main(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) pthread_create(threads + i, 0, count, 0);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], 0);
  printf("%ld %.3f\n", total, sqrt(total));
}
`,
  },
  script: "make -s -j2; ./main",
  printed: "400000 632.456\n",
};

const git: Project = {
  files: { a: "1\n2\n3\n4\n5\n" },
  script: `git init -qb main; git config user.name A; git config user.email a@a.example
    git add a; git commit -qm first; git switch -qc side; sed -i s/1/one/ a; git commit -qam side
    git switch -q main; sed -i s/5/five/ a; git commit -qam main; git rebase -q main side
    git -c pack.threads=2 gc -q; git clone -q --no-local . /tmp/copy; cd /tmp/copy; git log --format=%s; xargs < a`,
  printed: "side\nmain\nfirst\none 2 3 4 five\n",
};

const go: Project = {
  files: {
    "go.mod": "module work\n\ngo 1.22\n",
    "main.go": `package main

import ("fmt"; "os/exec"; "sync")

func Sum(n int) (total int) {
	var group sync.WaitGroup
	var lock sync.Mutex
	for i := range n {
		group.Add(1)
		go func() { defer group.Done(); lock.Lock(); total += i; lock.Unlock() }()
	}
	group.Wait()
	return
}

func main() {
	said, _ := exec.Command("echo", fmt.Sprint(Sum(1000))).Output()
	fmt.Print(string(said))
}
`,
    "main_test.go": `package main

import "testing"

func TestNilIsCaught(t *testing.T) {
	defer func() { if recover() == nil { t.Fail() } }()
	var pointer *int
	*pointer = Sum(10)
}
`,
  },
  script: "go run .; go test | head -1",
  printed: "499500\nPASS\n",
};

const rust: Project = {
  files: {
    "Cargo.toml": '[package]\nname = "work"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/main.rs": `
use std::{sync::mpsc, thread};

fn sum(n: u64) -> u64 {
    let (sender, receiver) = mpsc::channel();
    for i in 0..n {
        let sender = sender.clone();
        thread::spawn(move || sender.send(i).unwrap());
    }
    drop(sender);
    receiver.iter().sum()
}

fn main() { println!("{}", sum(10)); }

#[test]
#[should_panic]
fn unwinds() { assert_eq!(sum(3), 0); }
`,
  },
  script: "cargo run -q; cargo test -q | grep -o '[0-9]* passed'",
  printed: "45\n1 passed\n",
};

const java: Project = {
  files: {
    "Main.java": `
import java.util.concurrent.*;
import java.util.concurrent.atomic.AtomicLong;

public class Main {
    static int length(String text) {
        try { return text.length(); } catch (NullPointerException caught) { return 1; }
    }

    public static void main(String[] args) {
        var total = new AtomicLong();
        try (var pool = Executors.newFixedThreadPool(4)) {
            for (int task = 0; task < 4; task++) pool.submit(() -> {
                for (int i = 0; i < 1_000_000; i++) total.addAndGet(length(i % 100_000 == 0 ? null : "" + i % 10));
            });
        }
        System.out.println(total);
    }
}
`,
  },
  script: "javac -d out Main.java; jar cfe main.jar Main -C out .; java -jar main.jar",
  printed: "4000000\n",
};

export const PROJECTS = { python, data, node, bun, c, git, go, rust, java };
