// The page's capabilities, and the app's life cycle.

import UIKit
import UserNotifications

/// iOS allows about 30 seconds in the background. A run uses this much of it, and is then paused.
private let graceSeconds = 20
/// With no run at work there is still time for a save that was under way.
private let minGraceSeconds = 3
private let assetName = #"^[\w-][\w.+-]*(/[\w-][\w.+-]*)*$"#

@MainActor
public final class Host: NSObject, UNUserNotificationCenterDelegate {
    public static let shared = Host()

    /// Set by whatever holds the WebView.
    var toPage: (String) -> Void = { _ in }
    private let store = Store()
    private var session: (token: String, native: Peer, app: Peer?, streams: Streams)?
    private var hasSpoken = false
    private var tapped: [String: Any]?
    private var isWorking = false
    private var showing: Task<Void, Error>?
    private var grace: Task<Void, Never>?
    private var lease = UIBackgroundTaskIdentifier.invalid

    override private init() {
        super.init()
        let news = [
            UIApplication.didEnterBackgroundNotification: #selector(leave),
            UIApplication.willEnterForegroundNotification: #selector(comeBack),
            UIApplication.didReceiveMemoryWarningNotification: #selector(shrink),
        ]
        for (name, action) in news {
            NotificationCenter.default.addObserver(self, selector: action, name: name, object: nil)
        }
        // An app with a delegate of its own passes taps to `open`.
        let center = UNUserNotificationCenter.current()
        if center.delegate == nil { center.delegate = self }
    }

    /// Tells the engine of a tap, if the notification was one of Bothy's.
    public func open(_ response: UNNotificationResponse) {
        let about = response.notification.request.content.userInfo
        guard let workspace = about["bothyWorkspace"], let run = about["bothyRun"] else { return }
        tapped = ["workspace": workspace, "run": run]
        if hasSpoken { tellOfTap() }
    }

    /// Without this, iOS drops a notification that comes while the app is in front, as word of a run that was left does.
    public nonisolated func userNotificationCenter(
        _: UNUserNotificationCenter, willPresent notification: UNNotification,
        withCompletionHandler done: @escaping (UNNotificationPresentationOptions) -> Void
    ) {
        let isOurs = notification.request.content.userInfo["bothyRun"] != nil
        done(isOurs ? [.banner, .list] : [])
    }

    public nonisolated func userNotificationCenter(
        _: UNUserNotificationCenter, didReceive response: UNNotificationResponse,
        withCompletionHandler done: @escaping () -> Void
    ) {
        Task { @MainActor in
            self.open(response)
            done()
        }
    }

    /// Ends all that the last page had open, and gives the next. Without `appLane`, the caller handles that lane.
    func load(appLane: (_ token: String) -> Peer? = { _ in nil }) throws -> (html: String, token: String) {
        close()
        guard let html = try asset("index.html") else {
            throw Failure(code: "core-missing", message: "The app lacks Bothy's assets.")
        }
        let (token, streams) = (UUID().uuidString, Streams())
        let native = Peer(token: token, lane: "native", send: { self.toPage($0) }) { method, params in
            try self.begin(method, params, streams)
        }
        session = (token, native, appLane(token), streams)
        return (String(decoding: html, as: UTF8.self).replacingOccurrences(of: "__BOTHY_TOKEN__", with: token), token)
    }

    /// For when no page follows, so that nothing is left on show.
    func stop() {
        close()
        show([], isPaused: false)
    }

    private func close() {
        session?.native.close()
        session?.app?.close()
        session?.streams.closeAll()
        session = nil
        hasSpoken = false
    }

    func receive(_ text: String) {
        guard let session, let frame = readFrame(token: session.token, text) else { return }
        if !hasSpoken {
            hasSpoken = true
            if UIApplication.shared.applicationState == .background { leave() }
            tellOfTap()
        }
        session.native.receive(frame)
        session.app?.receive(frame)
    }

    private func tell(_ method: String, _ params: [String: Any]) {
        if hasSpoken, let page = session?.native { Task { try await page.call(method, params) } }
    }

    private func tellOfTap() {
        if let tapped { tell("opened", tapped) }
        tapped = nil
    }

    @objc private func leave() {
        tell("lifecycle", ["state": "background"])
        grace?.cancel()
        // A page that is loaded in the background has only what is left of the first lease.
        if lease == .invalid {
            lease = UIApplication.shared.beginBackgroundTask {
                self.tell("lifecycle", ["state": "pause"])
                self.endLease()
            }
        }
        grace = Task {
            for second in 0..<graceSeconds where isWorking || second < minGraceSeconds {
                guard (try? await Task.sleep(for: .seconds(1))) != nil else { return }
            }
            _ = try? await session?.native.call("lifecycle", ["state": "pause"])
            if !Task.isCancelled { endLease() }
        }
    }

    private func endLease() {
        if lease != .invalid { UIApplication.shared.endBackgroundTask(lease) }
        lease = .invalid
    }

    @objc private func comeBack() {
        grace?.cancel()
        endLease()
        tell("lifecycle", ["state": "foreground"])
    }

    @objc private func shrink() {
        store.queue.async { [store] in store.dropCache() }
        tell("lifecycle", ["state": "memory"])
    }

    private func asset(_ name: String) throws -> Data? {
        guard name.range(of: assetName, options: .regularExpression) != nil else { throw Failure.badCall }
        #if SWIFT_PACKAGE
            let bundle = Bundle.module
        #else
            let bundle = Bundle(for: Host.self)
        #endif
        guard let file = bundle.resourceURL?.appending(path: "bothy/\(name)") else { return nil }
        return try? Data(contentsOf: file, options: .mappedIfSafe)
    }

    /// The store's calls and the showings of work keep their order.
    private func begin(_ method: String, _ params: Params, _ streams: Streams) throws -> @MainActor () async throws -> Any? {
        if method.hasPrefix("store.") {
            let (answers, feed) = AsyncStream.makeStream(of: Result<Any?, Error>.self)
            store.queue.async { [store] in feed.yield(Result { try store.serve(method, params) }) }
            return {
                for await answer in answers { return try answer.get() }
                throw CancellationError()
            }
        }
        guard method == "work.show" else { return { try await self.serve(method, params, streams) } }
        let runs = try cast(params.values["runs"], to: [[String: Any]].self).map { Params(values: $0) }
        let shown = try show(runs, isPaused: params("isPaused"))
        return {
            try await shown.value
            return nil
        }
    }

    @discardableResult
    private func show(_ runs: [Params], isPaused: Bool) -> Task<Void, Error> {
        isWorking = !runs.isEmpty
        let last = showing
        let shown = Task {
            _ = await last?.result
            try await Notices.showWork(runs, isPaused: isPaused)
        }
        showing = shown
        return shown
    }

    private func serve(_ method: String, _ params: Params, _ streams: Streams) async throws -> Any? {
        switch method {
        case "asset.read": return try asset(params("name"))
        case "stream.read": return try await streams.find(params).read()
        case "stream.write": try await streams.find(params).write(params("bytes"))
        case "stream.end": try await streams.find(params).end()
        case "stream.close": try streams.close(params("stream"), abort: params("abort"))
        case "http.open": return try await openHttp(params, streams)
        case "socket.resolve": return try await resolve(params("name"))
        case "socket.dial": return try await streams.add(dial(params("address"), params("port")))
        // iOS does not list the authorities that it trusts.
        case "socket.authorities": return [String]()
        case "secret.enter": return try await enterKey(params("slot"))
        case "secret.keep":
            guard try params.text("slot").hasPrefix("hub/") else { throw Failure.badCall }
            try keepKey(params("slot"), params("key"))
        case "secret.has": return try Keychain.get(params("slot")) != nil
        case "secret.delete": try Keychain.set(params("slot"), nil)
        case "picker.open":
            let picked = try await params.text("kind") == "photo" ? Prompt().pickPhotos() : Prompt().pickDocuments()
            return try picked.map { try streams.add($0.stream, with: ["name": $0.name]) }
        case "picker.save": return try streams.add(Prompt().pickPlace(name: params("name")))
        case "notice.show": try await Notices.notify(params)
        default: throw Failure.badCall
        }
        return nil
    }

    private func enterKey(_ slot: String) async throws -> Bool {
        guard let typed = try await Prompt().askForKey(origin: originOf(slot: slot)) else { return false }
        try keepKey(slot, typed)
        return true
    }

    private func keepKey(_ slot: String, _ typed: String) throws {
        let key = typed.trimmingCharacters(in: .whitespacesAndNewlines)
        guard !key.isEmpty, key.utf8.allSatisfy({ (33...126).contains($0) }) else {
            let advice = "The key is empty, or holds a space or another character that no key has."
            throw Failure(code: "model-key", message: advice)
        }
        try Keychain.set(slot, key)
    }
}
