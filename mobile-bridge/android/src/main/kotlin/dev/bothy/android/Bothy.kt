// The engine for an app without React Native: a view that holds the WebView, and calls by name.
package dev.bothy.android

import android.annotation.SuppressLint
import android.content.Context
import android.content.Intent
import android.net.Uri
import android.os.Handler
import android.os.Looper
import android.webkit.JavascriptInterface
import android.webkit.RenderProcessGoneDetail
import android.webkit.ValueCallback
import android.webkit.WebChromeClient
import android.webkit.WebResourceRequest
import android.webkit.WebView
import android.webkit.WebViewClient
import android.widget.FrameLayout
import dev.bothy.host.Engine
import dev.bothy.host.PAGE_ADDRESS
import dev.bothy.host.Page
import dev.bothy.host.deliveryOf
import kotlin.concurrent.thread

/** Make one, on the main thread. It need be in a window only to show Bothy's screens. */
@SuppressLint("SetJavaScriptEnabled", "ViewConstructor")
class Bothy(context: Context) : FrameLayout(context) {
    private val phone = Phone.of(context)
    private val main = Handler(Looper.getMainLooper())
    private var view: WebView? = null
    @Volatile private var token = ""
    val engine: Engine = Engine(phone.host, ::toPage) { page -> main.post { show(page) } }

    init {
        phone.toPage = ::toPage
        engine.start()
    }

    fun close() {
        engine.stop("The engine has been closed.")
        removeWebView()
    }

    private fun toPage(frame: String) {
        val script = deliveryOf(token, frame)
        main.post { view?.evaluateJavascript(script, null) }
    }

    private fun removeWebView() {
        removeAllViews()
        view?.destroy()
        view = null
    }

    private fun show(page: Page) {
        removeWebView()
        token = page.token
        view =
            WebView(context).apply {
                settings.javaScriptEnabled = true
                settings.domStorageEnabled = true
                settings.allowFileAccess = false
                settings.blockNetworkLoads = true
                webViewClient = Guard()
                webChromeClient = Chooser()
                addJavascriptInterface(Mailbox(), "BothyNative")
                loadDataWithBaseURL(PAGE_ADDRESS, page.html, "text/html", "utf-8", PAGE_ADDRESS)
            }
        addView(view)
    }

    private inner class Mailbox {
        @JavascriptInterface fun postMessage(frame: String) = phone.host.receive(frame)
    }

    private inner class Guard : WebViewClient() {
        /** Only the bundled page is ever shown. A link that the person taps opens in the browser. */
        override fun shouldOverrideUrlLoading(from: WebView, request: WebResourceRequest): Boolean {
            val isElsewhere = request.url.scheme in listOf("http", "https") && !"${request.url}".startsWith(PAGE_ADDRESS)
            val browse = Intent(Intent.ACTION_VIEW, request.url).addFlags(Intent.FLAG_ACTIVITY_NEW_TASK)
            if (isElsewhere && request.hasGesture()) runCatching { context.startActivity(browse) }
            return true
        }

        override fun onRenderProcessGone(from: WebView, detail: RenderProcessGoneDetail): Boolean {
            if (from == view) {
                removeWebView()
                engine.start()
            }
            return true
        }
    }

    private inner class Chooser : WebChromeClient() {
        override fun onShowFileChooser(from: WebView, chosen: ValueCallback<Array<Uri>>, wanted: FileChooserParams): Boolean {
            val picker = wanted.createIntent()
            thread {
                val picked = runCatching { phone.pickWith(picker) }.getOrDefault(emptyList())
                main.post { chosen.onReceiveValue(picked.toTypedArray()) }
            }
            return true
        }
    }
}
