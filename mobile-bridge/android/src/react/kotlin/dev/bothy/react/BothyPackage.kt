// The host as a React Native module. The WebView is react-native-webview's, so frames pass through JavaScript.
package dev.bothy.react

import com.facebook.react.ReactPackage
import com.facebook.react.bridge.Arguments
import com.facebook.react.bridge.NativeModule
import com.facebook.react.bridge.Promise
import com.facebook.react.bridge.ReactApplicationContext
import com.facebook.react.bridge.ReactContextBaseJavaModule
import com.facebook.react.bridge.ReactMethod
import com.facebook.react.uimanager.ViewManager
import dev.bothy.android.Phone

class BothyPackage : ReactPackage {
    @Deprecated("React Native still calls it for a module that has no generated specification.")
    override fun createNativeModules(reactContext: ReactApplicationContext): List<NativeModule> = listOf(BothyModule(reactContext))

    override fun createViewManagers(reactContext: ReactApplicationContext): List<ViewManager<*, *>> = emptyList()
}

class BothyModule(private val context: ReactApplicationContext) : ReactContextBaseJavaModule(context) {
    private val phone by lazy { Phone.of(context.currentActivity ?: context) }

    override fun getName() = "Bothy"

    @ReactMethod
    fun load(promise: Promise) {
        phone.toPage = { context.emitDeviceEvent("bothyFrame", it) }
        runCatching { phone.host.load() }
            .onSuccess { promise.resolve(Arguments.makeNativeMap(mapOf("html" to it.html, "token" to it.token))) }
            .onFailure { promise.reject("failed", it.message) }
    }

    @ReactMethod fun receive(frame: String) = phone.host.receive(frame)

    @ReactMethod
    fun close() {
        phone.host.close()
        phone.showWork(emptyList(), false)
    }

    /** NativeEventEmitter asks for these two. */
    @ReactMethod fun addListener(event: String) {}

    @ReactMethod fun removeListeners(count: Double) {}

    override fun invalidate() = close()
}
