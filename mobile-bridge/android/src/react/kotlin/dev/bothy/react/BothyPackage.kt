// The host as a React Native module. The WebView is react-native-webview's, so the page's frames come through JavaScript.
package dev.bothy.react

import android.view.View
import android.view.ViewGroup
import android.webkit.WebView
import com.facebook.react.ReactPackage
import com.facebook.react.bridge.Arguments
import com.facebook.react.bridge.NativeModule
import com.facebook.react.bridge.Promise
import com.facebook.react.bridge.ReactApplicationContext
import com.facebook.react.bridge.ReactContextBaseJavaModule
import com.facebook.react.bridge.ReactMethod
import com.facebook.react.bridge.UiThreadUtil
import com.facebook.react.common.LifecycleState
import com.facebook.react.uimanager.ViewManager
import com.facebook.react.uimanager.util.ReactFindViewUtil
import dev.bothy.android.Phone
import dev.bothy.host.deliveryOf

class BothyPackage : ReactPackage {
    @Deprecated("React Native still calls it for a module that has no generated specification.")
    override fun createNativeModules(reactContext: ReactApplicationContext): List<NativeModule> =
        listOf(BothyModule(reactContext))

    override fun createViewManagers(reactContext: ReactApplicationContext): List<ViewManager<*, *>> = emptyList()
}

private fun webViewIn(view: View?): WebView? =
    when (view) {
        is WebView -> view
        is ViewGroup -> (0 until view.childCount).firstNotNullOfOrNull { webViewIn(view.getChildAt(it)) }
        else -> null
    }

/**
 * Gives frames to one load of the page, which lies in the view whose `nativeID` is its token. `injectJavaScript` will not
 * do: React Native keeps a view's commands for the next drawn frame, and draws none in the background.
 */
private class Courier(private val context: ReactApplicationContext, private val token: String) {
    private var view: WebView? = null

    fun deliver(frame: String) {
        val script = deliveryOf(token, frame)
        UiThreadUtil.runOnUiThread {
            view = view ?: find()
            view?.evaluateJavascript(script, null)
        }
    }

    private fun find(): WebView? {
        val root = context.currentActivity?.window?.decorView ?: return null
        return webViewIn(ReactFindViewUtil.findView(root, token))
    }
}

class BothyModule(private val context: ReactApplicationContext) : ReactContextBaseJavaModule(context) {
    private val phone by lazy { Phone.of(context.currentActivity ?: context) }

    override fun getName() = "Bothy"

    @ReactMethod
    fun load(promise: Promise) {
        // React Native mounts the new WebView only once the app is in front, so until then nothing is at work.
        if (context.lifecycleState != LifecycleState.RESUMED) phone.host.stop()
        val page = runCatching { phone.host.load() }.getOrElse { return promise.reject("failed", it.message) }
        phone.toPage = Courier(context, page.token)::deliver
        promise.resolve(Arguments.makeNativeMap(mapOf("html" to page.html, "token" to page.token)))
    }

    @ReactMethod fun deliver(frame: String) = phone.toPage(frame)

    @ReactMethod fun receive(frame: String) = phone.host.receive(frame)

    @ReactMethod
    fun close() {
        phone.host.stop()
        phone.toPage = {}
    }

    override fun invalidate() = close()
}
