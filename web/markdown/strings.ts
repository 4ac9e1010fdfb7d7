import { strings } from "../language.ts";

export const t = strings({
  loadImage: (host: string) => [`Load the image from ${host}`, `从 ${host} 加载图片`],
  done: ["Done", "已完成"],
  toDo: ["Not done", "未完成"],
});
