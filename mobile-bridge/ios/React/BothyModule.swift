// The host as a React Native module. The WebView is react-native-webview's, so frames pass through JavaScript.

import React

/// React Native calls it on `methodQueue`, in order.
@objc(BothyModule)
final class BothyModule: RCTEventEmitter {
    override var methodQueue: DispatchQueue! { .main }

    override static func requiresMainQueueSetup() -> Bool { false }

    override func supportedEvents() -> [String]! { ["bothyFrame"] }

    @MainActor @objc(load:reject:)
    func load(_ resolve: RCTPromiseResolveBlock, reject: RCTPromiseRejectBlock) {
        Host.shared.toPage = { [weak self] in self?.sendEvent(withName: "bothyFrame", body: $0) }
        do {
            let page = try Host.shared.load()
            resolve(["html": page.html, "token": page.token])
        } catch {
            reject("failed", error.localizedDescription, nil)
        }
    }

    @MainActor @objc func receive(_ frame: String) { Host.shared.receive(frame) }

    @MainActor @objc func close() { Host.shared.stop() }
}
