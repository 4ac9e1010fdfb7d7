// One end of one lane of the channel.

import Foundation

let version = 1
let pageAddress = URL(string: "https://bothy.invalid/")!
private let maxFrameBytes = 192 << 20
private let maxChunkedBytes = 512 << 20

private func chunkHead(token: String, lane: String) -> String {
    #"{"v":\#(version),"token":"\#(token)","lane":"\#(lane)","kind":"chunk","data":""#
}

/// Nil for all that is not a frame of this version, from this load of the page.
func readFrame(token: String, _ text: String) -> [String: Any]? {
    let bytes = Data(text.utf8)
    guard bytes.count <= maxFrameBytes else { return nil }
    // Base64 has no escapes, and a parser is slow to find that out.
    for lane in ["native", "app"] {
        let head = chunkHead(token: token, lane: lane).utf8
        guard bytes.starts(with: head) else { continue }
        return ["lane": lane, "kind": "chunk", "base64": Data(bytes.dropFirst(head.count).dropLast(2))]
    }
    guard let frame = try? JSONSerialization.jsonObject(with: bytes) as? [String: Any] else { return nil }
    let isOurs = (frame["v"] as? Int) == version && (frame["token"] as? String) == token
    return isOurs ? frame : nil
}

@MainActor
final class Peer {
    /// What is done before it returns is done in the order that the calls came. The rest is a task, which may be cancelled.
    typealias Serve = @MainActor (_ method: String, Params) throws -> @MainActor () async throws -> Any?

    private let token: String
    private let lane: String
    private let send: (String) -> Void
    private let serve: Serve
    private var waiting: [Int: CheckedContinuation<Any, Error>] = [:]
    private var serving: [Int: Task<Void, Never>] = [:]
    /// What has come ahead of the next call or reply. Nil when that must fail.
    private var ahead: Data? = Data()
    private var lastId = 0
    private var ending: Failure?

    init(token: String, lane: String, send: @escaping (String) -> Void, serve: @escaping Serve) {
        self.token = token
        self.lane = lane
        self.send = send
        self.serve = serve
    }

    @discardableResult
    func call(_ method: String, _ params: [String: Any]) async throws -> Any {
        if let ending { throw ending }
        lastId += 1
        let id = lastId
        try post(["kind": "call", "id": id, "method": method, "params": params])
        return try await withCheckedThrowingContinuation { waiting[id] = $0 }
    }

    func receive(_ frame: [String: Any]) {
        guard (frame["lane"] as? String) == lane, let kind = frame["kind"] as? String else { return }
        if let base64 = frame["base64"] as? Data { return keep(base64) }
        guard let id = frame["id"] as? Int else { return }
        switch kind {
        case "call": answer(id, frame)
        case "reply":
            let result = Result { try take(frame["result"]) }
            waiting.removeValue(forKey: id)?.resume(with: result)
        case "fail":
            let (code, message) = (frame["code"] as? String, frame["message"] as? String)
            waiting.removeValue(forKey: id)?.resume(throwing: Failure(code: code ?? "failed", message: message ?? ""))
        case "cancel": serving[id]?.cancel()
        default: break
        }
    }

    func close() {
        let advice = "The engine restarted during this call. Look before trying again."
        let lost = Failure(code: "unknown-outcome", message: advice)
        ending = lost
        for call in waiting.values { call.resume(throwing: lost) }
        waiting = [:]
        for task in serving.values { task.cancel() }
    }

    private func keep(_ base64: Data) {
        guard let keptBytes = ahead?.count else { return }
        if let bytes = Data(base64Encoded: base64), keptBytes + bytes.count <= maxChunkedBytes {
            ahead?.append(bytes)
        } else {
            ahead = nil
        }
    }

    private func take(_ json: Any?) throws -> Any {
        defer { ahead = Data() }
        guard let bytes = ahead else { throw Failure.badCall }
        return try unpack(json ?? NSNull(), bytes)
    }

    private func answer(_ id: Int, _ frame: [String: Any]) {
        let begun = Result {
            let params = Params(values: try cast(take(frame["params"])))
            return try serve(cast(frame["method"]), params)
        }
        serving[id] = Task {
            do {
                let result = try await begun.get()()
                try post(["kind": "reply", "id": id, "result": result ?? NSNull()])
            } catch {
                // Another error's message may name a file.
                let unnamed = Failure(code: "failed", message: "It failed with code \((error as NSError).code).")
                let failure = (error as? Failure) ?? unnamed
                try? post(["kind": "fail", "id": id, "code": failure.code, "message": failure.message])
            }
            serving[id] = nil
        }
    }

    private func post(_ fields: [String: Any]) throws {
        guard ending == nil else { return }
        let packer = Packer()
        var frame = try cast(packer.pack(fields), to: [String: Any].self)
        frame["v"] = version
        frame["token"] = token
        frame["lane"] = lane
        guard JSONSerialization.isValidJSONObject(frame) else { throw Failure.badCall }
        let json = try JSONSerialization.data(withJSONObject: frame, options: .withoutEscapingSlashes)
        for at in stride(from: 0, to: packer.ahead.count, by: chunkBytes) {
            let base64 = packer.ahead.dropFirst(at).prefix(chunkBytes).base64EncodedString()
            send(chunkHead(token: token, lane: lane) + base64 + "\"}")
        }
        send(String(decoding: json, as: UTF8.self))
    }
}
