// HTTP. The one thing decided here is that a key goes only to its own origin, and never back to the page.

import Foundation

private let maxRefusalBytes = 1 << 20
/// A shorter one is a stand-in, such as `none`, and hiding it would blot out ordinary words.
private let minHiddenCharacters = 8
/// A model may think for minutes before it says anything.
private let silenceSeconds = 900.0
private let session = URLSession(configuration: .ephemeral)

/// A slot is a kind, a slash and an origin.
func originOf(slot: String) -> String { String(slot.drop { $0 != "/" }.dropFirst()) }

private func originOf(_ url: URL) -> String? {
    guard let parts = URLComponents(url: url, resolvingAgainstBaseURL: false) else { return nil }
    return "\(parts.scheme ?? "")://\(parts.encodedHost ?? "")\(parts.port.map { ":\($0)" } ?? "")"
}

private func basic(_ key: String) -> String { Data("x-access-token:\(key)".utf8).base64EncodedString() }

/// One request. It is suspended while the page has not taken what came, and follows no redirect.
private final class Exchange: NSObject, URLSessionDataDelegate {
    enum Piece { case head(HTTPURLResponse), body(Data) }

    private let (pieces, feed) = AsyncThrowingStream.makeStream(of: Piece.self)
    private lazy var iterator = pieces.makeAsyncIterator()
    let task: URLSessionDataTask

    init(_ request: URLRequest) {
        task = session.dataTask(with: request)
        super.init()
        task.delegate = self
        task.resume()
    }

    func next() async throws -> Piece? {
        var reading = iterator
        let piece = try await withTaskCancellationHandler { try await reading.next() } onCancel: { [task] in task.cancel() }
        if case .body = piece { task.resume() }
        return piece
    }

    func read() async throws -> Data? {
        guard case .body(let bytes) = try await next() else { return nil }
        return bytes
    }

    func urlSession(_: URLSession, task _: URLSessionTask, willPerformHTTPRedirection _: HTTPURLResponse, newRequest _: URLRequest) async -> URLRequest? { nil }

    func urlSession(_: URLSession, dataTask _: URLSessionDataTask, didReceive response: URLResponse) async -> URLSession.ResponseDisposition {
        if let head = response as? HTTPURLResponse { feed.yield(.head(head)) }
        return .allow
    }

    func urlSession(_: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
        dataTask.suspend()
        feed.yield(.body(data))
    }

    func urlSession(_: URLSession, task _: URLSessionTask, didCompleteWithError error: Error?) {
        feed.finish(throwing: error.map { Failure(code: ($0 as? URLError)?.code == .cannotConnectToHost ? "ECONNREFUSED" : "ECONNRESET", message: $0.localizedDescription) })
    }
}

@MainActor
func openHttp(_ params: Params, _ streams: Streams) async throws -> [String: Any] {
    guard let url = try URL(string: params("url")), ["http", "https"].contains(url.scheme) else { throw Failure.badCall }
    var request = URLRequest(url: url, cachePolicy: .reloadIgnoringLocalCacheData, timeoutInterval: silenceSeconds)
    request.httpMethod = try params.text("method")
    request.httpShouldHandleCookies = false
    request.httpBody = params.values["body"] as? Data
    for (name, value) in try params.pairs("headers") { request.addValue(try cast(value), forHTTPHeaderField: name) }
    var key: String?
    if !params.isNull("key") {
        let wanted = Params(values: try params("key"))
        let (slot, header) = try (wanted.text("slot"), wanted.text("header"))
        if originOf(slot: slot) == originOf(url) { key = try Keychain.get(slot) }
        if let key {
            switch header {
            case "authorization": request.setValue("Bearer \(key)", forHTTPHeaderField: "authorization")
            case "x-api-key": request.setValue(key, forHTTPHeaderField: "x-api-key")
            case "basic": request.setValue("Basic \(basic(key))", forHTTPHeaderField: "authorization")
            default: throw Failure.badCall
            }
        }
    }
    let hidden = key.flatMap { $0.count >= minHiddenCharacters ? $0 : nil }
    let hide = { (text: String) in hidden.map { text.replacing($0, with: "[key]").replacing(basic($0), with: "[key]") } ?? text }

    let exchange = Exchange(request)
    guard case .head(let head) = try await exchange.next() else { throw Failure(code: "ECONNRESET", message: "No answer came.") }
    var stream = ByteStream(read: exchange.read, close: { _ in exchange.task.cancel() })
    if hidden != nil, head.statusCode >= 400 {
        // Some services repeat the key in a refusal.
        var refusal = Data()
        while refusal.count < maxRefusalBytes, let more = try await exchange.read() { refusal.append(more) }
        var left = [Data(hide(String(decoding: refusal, as: UTF8.self)).utf8)]
        stream.read = { left.popLast() }
    }
    let headers = head.allHeaderFields.map { ["\($0)".lowercased(), hide("\($1)")] }
    return try streams.add(stream, with: ["status": head.statusCode, "headers": headers])
}
