// The engine for an app without React Native: a view that holds the WebView, and calls by name.

import UIKit
import WebKit

/// A page that dies this often without ever being ready is not loaded again unasked.
private let maxFailedStarts = 3

/// Make one, and keep it in a window: one point is enough until it shows Bothy's screens.
@MainActor
public final class BothyView: UIView, WKNavigationDelegate, WKScriptMessageHandler {
    /// A terminal's program waits for it.
    public var onEvent: (_ workspace: String, _ event: [String: Any]) -> Void = { _, _ in }
    /// Called after each start. It is the time to read again what is on screen.
    public var onReady: () -> Void = {}
    private var web: WKWebView?
    private var peer: Peer?
    /// Nil while it starts.
    private var page: Result<Peer, Failure>?
    private var waiting: [CheckedContinuation<Peer, Error>] = []
    private var failedStarts = 0

    /// Calls a method of a workspace's engine, such as `files.list`, or with no workspace one of the device's. It waits
    /// for the engine to be ready. If that dies meanwhile, it fails with the code `unknown-outcome`.
    @discardableResult
    public func call(_ workspace: String?, _ method: String, _ arguments: Any?...) async throws -> Any? {
        let given = arguments.map { argument -> [String: Any] in
            // Nil is what a method takes for an argument that is left out.
            guard let argument else { return ["type": "RAW"] }
            return ["type": "RAW", "value": argument]
        }
        let message: [String: Any] = ["type": "APPLY", "path": method.components(separatedBy: "."), "argumentList": given]
        var params: [String: Any] = ["message": message]
        params["workspace"] = workspace
        let started = try await withCheckedThrowingContinuation { (ready: CheckedContinuation<Peer, Error>) in
            if let page { ready.resume(with: page) } else { waiting.append(ready) }
        }
        return try await cast(started.call("engine", params), to: [String: Any].self)["value"]
    }

    /// Loads the page: at first, or to try again after a failure.
    public func start() {
        failedStarts = page == nil ? failedStarts + 1 : 1
        guard failedStarts <= maxFailedStarts else { return stop("The system keeps ending the engine as it starts.") }
        removeWebView()
        page = nil
        let configuration = WKWebViewConfiguration()
        configuration.preferences.inactiveSchedulingPolicy = .none
        configuration.userContentController.add(self, name: "bothy")
        let view = WKWebView(frame: bounds, configuration: configuration)
        view.navigationDelegate = self
        view.autoresizingMask = [.flexibleWidth, .flexibleHeight]
        addSubview(view)
        web = view
        let send = { [weak view] (frame: String) -> Void in
            let given = ["frame": frame]
            view?.callAsyncJavaScript("bothyReceive(frame)", arguments: given, in: nil, in: .page, completionHandler: nil)
        }
        Host.shared.toPage = send
        do {
            let loaded = try Host.shared.load { token in
                peer = Peer(token: token, lane: "app", send: send) { [weak self] method, params in
                    try self?.serve(method, params)
                    return { nil }
                }
                return peer
            }
            view.loadHTMLString(loaded.html, baseURL: pageAddress)
        } catch {
            stop(error.localizedDescription)
        }
    }

    public func stop(_ message: String = "The engine has been closed.") {
        Host.shared.stop()
        removeWebView()
        settle(.failure(Failure(code: "engine-stopped", message: message)))
    }

    public func userContentController(_: WKUserContentController, didReceive message: WKScriptMessage) {
        if message.frameInfo.isMainFrame, let frame = message.body as? String { Host.shared.receive(frame) }
    }

    /// Only the bundled page is ever shown. A link that the person taps opens in the browser.
    public func webView(_: WKWebView, decidePolicyFor action: WKNavigationAction) async -> WKNavigationActionPolicy {
        guard let url = action.request.url else { return .cancel }
        if url == pageAddress, page == nil { return .allow }
        let isElsewhere = (url.scheme == "https" || url.scheme == "http") && url.host() != pageAddress.host()
        if isElsewhere, action.navigationType == .linkActivated { _ = await UIApplication.shared.open(url) }
        return .cancel
    }

    public func webViewWebContentProcessDidTerminate(_: WKWebView) { start() }

    private func removeWebView() {
        web?.configuration.userContentController.removeAllScriptMessageHandlers()
        web?.removeFromSuperview()
        web = nil
    }

    private func settle(_ outcome: Result<Peer, Failure>) {
        page = outcome
        for call in waiting { call.resume(with: outcome) }
        waiting = []
    }

    private func serve(_ method: String, _ params: Params) throws {
        switch method {
        case "ready":
            try settle(.success(cast(peer)))
            onReady()
        case "event": try onEvent(params("workspace"), params("event"))
        case "restart": start()
        case "failed": try stop(params("message"))
        default: throw Failure.badCall
        }
    }
}
