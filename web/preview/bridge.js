// Runs inside a previewed page, and hands its links, forms and fetches to the app, which asks the guest's server.

{
  const app = parent.parent;
  const here = document.currentScript.dataset.address;

  const send = async (kind, request) => {
    const { port1, port2 } = new MessageChannel();
    const body = new Uint8Array(await request.arrayBuffer());
    app.postMessage({ kind, url: request.url, method: request.method, headers: [...request.headers], body }, "*", [
      port2,
    ]);
    return new Promise((resolve) => {
      port1.onmessage = ({ data }) => resolve(data);
    });
  };

  window.fetch = async (input, options) => {
    const answer = await send("fetch", new Request(input instanceof Request ? input : new URL(input, here), options));
    if (!answer) throw new TypeError("Failed to fetch");
    return new Response(answer.body.length > 0 ? answer.body : null, answer);
  };

  addEventListener("click", (event) => {
    const href = event.target.closest?.("a[href]")?.getAttribute("href");
    if (typeof href !== "string" || event.defaultPrevented) return;
    event.preventDefault();
    if (href.startsWith("#")) document.getElementById(href.slice(1))?.scrollIntoView();
    else send("go", new Request(new URL(href, here)));
  });

  addEventListener("submit", (event) => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    const form = event.target;
    const url = new URL(form.getAttribute("action") ?? "", here);
    const data = new FormData(form, event.submitter);
    const isPost = form.getAttribute("method")?.toLowerCase() === "post";
    if (!isPost) url.search = new URLSearchParams(data);
    const body = form.enctype === "multipart/form-data" ? data : new URLSearchParams(data);
    send("go", new Request(url, isPost ? { method: "POST", body } : {}));
  });
}
