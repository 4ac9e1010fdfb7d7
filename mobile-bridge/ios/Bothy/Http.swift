// HTTP. The one thing decided here is that a key goes only to its own origin, and never back to the page.

import Foundation

/// A shorter key is a stand-in, such as `none`, and hiding it would blot out ordinary words.
private let minHiddenInRefusal = 8
/// What a model or a repository really says must not be changed, and may hold a stand-in such as `lm-studio`.
private let minHiddenInAnswer = 20
/// A model may think for minutes before it says anything.
private let silenceSeconds = 900.0

/// A slot is a kind, a slash and an origin.
func originOf(slot: String) -> String { String(slot.drop(while: { $0 != "/" }).dropFirst()) }

private func basic(_ key: String) -> String { Data("x-access-token:\(key)".utf8).base64EncodedString() }

/// Some services repeat the key that they were sent.
private final class Blotter {
    private var forms: [Data] = []
    private var held = Data()

    init(key: String?, minCharacters: Int) {
        if let key, key.count >= minCharacters { forms = [Data(key.utf8), Data(basic(key).utf8)] }
    }

    func hide(_ bytes: Data) -> Data {
        var hidden = bytes
        for form in forms {
            while let found = hidden.range(of: form) { hidden.replaceSubrange(found, with: Data("[key]".utf8)) }
        }
        return hidden
    }

    /// An end that may be the start of a key is held back until the next bytes show whether it is.
    func pass(_ bytes: Data?) -> Data? {
        if forms.isEmpty || (bytes == nil && held.isEmpty) { return bytes }
        let text = hide(held + (bytes ?? Data()))
        var end = text.suffix(bytes == nil ? 0 : forms[1].count)
        while !forms.contains(where: { $0.starts(with: end) }) { end = end.dropFirst() }
        held = Data(end)
        return Data(text.dropLast(end.count))
    }
}

/// Gives the key that it added, if any. The address is compared as text, since parsers disagree about odd ones.
private func addKey(to request: inout URLRequest, address: String, wanted: Params) throws -> String? {
    let slot = try wanted.text("slot")
    guard address.hasPrefix(originOf(slot: slot) + "/"), let key = try Keychain.get(slot) else { return nil }
    switch try wanted.text("header") {
    case "authorization": request.setValue("Bearer \(key)", forHTTPHeaderField: "authorization")
    case "x-api-key": request.setValue(key, forHTTPHeaderField: "x-api-key")
    case "basic": request.setValue("Basic \(basic(key))", forHTTPHeaderField: "authorization")
    default: throw Failure.badCall
    }
    return key
}

@MainActor
func openHttp(_ params: Params, _ streams: Streams) async throws -> [String: Any] {
    let address = try params.text("url")
    guard let url = URL(string: address), url.scheme == "https" || url.scheme == "http" else { throw Failure.badCall }
    var request = URLRequest(url: url, cachePolicy: .reloadIgnoringLocalCacheData, timeoutInterval: silenceSeconds)
    request.httpMethod = try params.text("method")
    request.httpShouldHandleCookies = false
    request.httpBody = params.values["body"] as? Data
    for (name, value) in try params.pairs("headers") { try request.addValue(cast(value), forHTTPHeaderField: name) }
    var key: String?
    if let wanted = params.values["key"] as? [String: Any] {
        key = try addKey(to: &request, address: address, wanted: Params(values: wanted))
    }

    let exchange = Exchange(request)
    guard case .head(let head) = try await exchange.next() else {
        throw Failure(code: "ECONNRESET", message: "No answer came.")
    }
    let inRefusal = Blotter(key: key, minCharacters: minHiddenInRefusal)
    let blotter = head.statusCode < 300 ? Blotter(key: key, minCharacters: minHiddenInAnswer) : inRefusal
    let headers = head.allHeaderFields.map { field -> [String] in
        let value = inRefusal.hide(Data("\(field.value)".utf8))
        return ["\(field.key)".lowercased(), String(decoding: value, as: UTF8.self)]
    }
    let stream = ByteStream(read: { try await blotter.pass(exchange.read()) }, close: { _ in exchange.task.cancel() })
    return try streams.add(stream, with: ["status": head.statusCode, "headers": headers])
}
