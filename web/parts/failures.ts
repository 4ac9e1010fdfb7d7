// A failure as the app words it. The engine's own sentence is English, and its hint is for the command line.

import type { ErrorCode } from "../../worker/errors.ts";
import { strings } from "../language.ts";

const advice = strings({
  "bad-path": ["That name cannot be used.", "无法使用该名称。"],
  "path-taken": ["That name is taken. Use another.", "该名称已被占用，请换一个。"],
  "outside-workspace": ["Use a path inside the workspace.", "请使用工作区内的路径。"],
  "bad-pattern": ["That regular expression cannot be used.", "无法使用该正则表达式。"],
  "bad-zip": [
    "The zip could not be read. Unpack it yourself, and import the folder.",
    "无法读取该 zip。请先自行解压，再导入文件夹。",
  ],
  "file-refused": ["The change was refused.", "改动被拒绝。"],
  "file-in-use": ["Close the file in the other program, and try again.", "请在另一个程序中关闭该文件后重试。"],
  "folder-lapsed": ["Allow access to the folder again.", "请重新允许访问该文件夹。"],
  "waits-for-review": ["The change waits for you in the inbox.", "该改动正在收件箱中等你处理。"],
  "disk-full": [
    "There is no room, so this was not saved. Nothing was lost. " +
      "Free some disk space, or delete a workspace or an environment that you do not need, and try again.",
    "空间不足，本次未能保存。内容没有丢失。请释放一些磁盘空间，或删除不再需要的工作区或环境，然后重试。",
  ],
  "store-failed": ["The browser's storage failed. Reload, and try again.", "浏览器存储出错。请重新加载后重试。"],
  "unknown-outcome": ["Look in the history before trying again.", "重试之前，请先查看历史。"],
  "no-file": ["That file is no longer there.", "该文件已不存在。"],
  "stale-read": [
    "Someone else has changed it meanwhile. Look again, and redo the change.",
    "其他人已改动了它。请重新查看后再改。",
  ],
  "stale-comment": ["The comment was not saved.", "评论未能保存。"],
  "no-agent": ["That agent is not there.", "该智能体不存在。"],
  "no-gate": ["That builder is not waiting for that now.", "该构建者目前并未等待此操作。"],
  "gate-moved": ["The work has changed. Look at it again when it is back.", "工作内容已变化，请待其返回后重新查看。"],
  "no-repository": ["A crew needs a Git repository with a commit.", "团队需要一个已有提交的 Git 仓库。"],
  "no-issue": ["There is no such issue.", "没有该议题。"],
  "bad-cell": ["The sheet cannot take that, so nothing was changed.", "表格无法接受该操作，内容没有改动。"],
  "bad-workbook": [
    "That cannot be opened as a sheet. In the program that made it, save it as .xlsx or .csv, without a password.",
    "无法作为表格打开。请在原程序中将其另存为不带密码的 .xlsx 或 .csv。",
  ],
  "bad-csv": [
    "A line of the file is malformed. Open it as text, and mend it.",
    "文件中有一行格式有误。请以文本方式打开并修正。",
  ],
  "csv-encoding": ["Save the file as UTF-8, and import it again.", "请将文件另存为 UTF-8 后重新导入。"],
  "core-missing": [
    "Part of the app did not load. Check the connection, and reload.",
    "应用的一部分未能加载。请检查网络后重新加载。",
  ],
  "no-price": [
    "That model has no price. Give it one under Models, in the settings.",
    "该模型没有价格，请在设置的“模型”中填写。",
  ],
  "no-grant": ["That grant has already been revoked.", "该授权已被撤销。"],
  "host-refused": ["That host has not been allowed.", "尚未允许访问该主机。"],
  "host-unknown": ["Check the host's name and the connection.", "请检查主机名和网络。"],
  "registry-failed": [
    "Check the connection, or choose another under Mirrors, in the settings.",
    "请检查网络，或在设置的“镜像”中另选一个。",
  ],
  "installed-damaged": [
    "Reset what commands have installed, under Storage in the settings.",
    "请在设置的“存储”中重置命令安装的内容。",
  ],
  "too-large": ["That is too large.", "内容过大。"],
  busy: ["Try again in a moment.", "请稍后重试。"],
  damaged: ["Some stored data is damaged. The status page can check it.", "部分存储的数据已损坏，可在状态页中检查。"],
  "newer-format": ["Update Bothy to open this.", "请更新 Bothy 后再打开。"],
  "not-in-history": ["That is not in the history.", "历史中没有该记录。"],
  "no-proposal": ["That proposal has already been decided.", "该提案已被处理。"],
  "not-allowed": ["That is not allowed.", "不允许此操作。"],
  "secret-file": ["That file is secret.", "该文件是机密文件。"],
  "environment-missing": [
    "An environment is missing. See Environments, in the settings.",
    "缺少所需环境，请查看设置中的“环境”。",
  ],
  "environment-unreachable": [
    "Check the connection. An environment works offline once it is downloaded.",
    "请检查网络。环境下载完成后即可离线使用。",
  ],
  "environment-damaged": ["Remove the environment, and download it again.", "请移除该环境后重新下载。"],
  "model-choice": ["Choose a model, or put the request another way.", "请选择一个模型，或换一种说法。"],
  "model-key": [
    "The model needs a valid key. Add one under Models, in the settings.",
    "该模型需要有效的密钥，请在设置的“模型”中添加。",
  ],
  "model-unreachable": [
    "The model could not be reached. Check the connection, and that its service allows requests from a browser.",
    "无法连接模型。请检查网络，并确认该服务允许来自浏览器的请求。",
  ],
  "model-refused": [
    "The service refused. Check the model's name, the address and the account.",
    "服务拒绝了请求。请检查模型名称、地址和账户。",
  ],
  "model-declined": [
    "The model declined. Put the task another way, or choose another model.",
    "模型拒绝了该任务。请换一种说法，或选择其他模型。",
  ],
  "model-context": [
    "The conversation is too long for this model. Start a new one, or choose another model.",
    "对话对该模型来说过长。请新建对话，或选择其他模型。",
  ],
  "model-failed": [
    "The model failed. Try again in a while, or choose another.",
    "模型出错。请稍后重试，或选择其他模型。",
  ],
  "bad-attachment": [
    "Attach text, PDF, PNG or JPEG, or import the file into the workspace.",
    "请附加文本、PDF、PNG 或 JPEG，或将文件导入工作区。",
  ],
  "run-taken-over": ["This conversation has gone on in another tab.", "该对话已在另一个标签页中继续。"],
  "other-provider": ["Nothing was sent to the other service.", "没有向另一家服务发送任何内容。"],
  "service-failed": ["The server in the sandbox did not answer.", "沙箱中的服务器没有响应。"],
  "no-run": ["That conversation has been deleted.", "该对话已被删除。"],
  "no-network": ["In a browser, a guest's network needs a hub's relay.", "在浏览器中，沙箱联网需要中枢的中继。"],
  "sandbox-stopped": ["The sandbox has stopped. Start a new shell.", "沙箱已停止，请启动新的 shell。"],
  "no-hub": ["That needs the hub, which cannot be reached now.", "该操作需要中枢，但目前无法连接。"],
  "unknown-token": [
    "The hub does not know this device. Open the address that it printed, an invitation, or use your recovery code.",
    "中枢不认识此设备。请打开它输出的地址或邀请链接，或使用恢复码。",
  ],
  "bad-invitation": ["That has expired or has been used. Ask for a new one.", "该链接已过期或已被使用，请索取新的。"],
  "name-taken": ["Someone in the room has that name. Choose another.", "房间中已有人使用该名字，请换一个。"],
  "too-fast": ["Wait a few seconds, and try again.", "请等待几秒后重试。"],
  "spending-cap": [
    "The room has reached its spending cap for this month. An owner can raise it.",
    "房间已达到本月的用量上限，所有者可以调高。",
  ],
  "git-refused": ["Nothing was changed.", "没有做任何改动。"],
  "git-name": ["That name cannot be used.", "无法使用该名称。"],
  "git-address": ["Give an HTTPS or SSH address, with no token in it.", "请输入不含令牌的 HTTPS 或 SSH 地址。"],
  "git-identity": ["Git needs your name and email address.", "Git 需要你的姓名和电子邮件地址。"],
  "git-unsupported": ["Use Git itself for this.", "请直接使用 Git 完成此操作。"],
  "git-damaged": ["The repository could not be read.", "无法读取该仓库。"],
  "git-behind": ["Pull, and then push again.", "请先拉取，再推送。"],
  "git-sign-in": ["Sign in with a token that has access.", "请使用有权限的令牌登录。"],
  "git-host-key": ["Connect once with ssh, and check the server's key.", "请先用 ssh 连接一次，并核对服务器的密钥。"],
  "git-unreachable": ["Check the address and the connection.", "请检查地址和网络。"],
  "git-remote": ["Check the address, and your access to the repository.", "请检查地址以及你对该仓库的权限。"],
  unfetched: [
    "Part of the app is not on this device yet. Reload once you are connected.",
    "应用的一部分尚未下载到此设备。联网后请重新加载。",
  ],
  other: ["That did not work.", "操作未能完成。"],
} satisfies Partial<Record<ErrorCode | "unfetched" | "other", readonly [string, string]>>);

/** Browsers give no code for it. This is how Chromium, Firefox and Safari word it. */
const UNFETCHED = /dynamically imported module|Importing a module script failed/;

export interface Failure {
  readonly advice: string;
  readonly detail: string;
}

export function explain(error: unknown): Failure {
  const { code, message = String(error) } = Object(error);
  if (UNFETCHED.test(message)) return { advice: advice.unfetched, detail: message };
  return { advice: advice[code as keyof typeof advice] ?? advice.other, detail: message };
}
