//! HTTP. It serves the page's files, and passes the page's questions to the thread that has the owners.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::mpsc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{self, DefaultBodyLimit};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::{Next, from_fn};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use tokio::sync::oneshot;

/// The largest save that the page can send.
const MAX_BODY_BYTES: usize = 256 << 20;

macro_rules! files {
    ($($kind:literal: $($name:literal),+;)+) => {
        [$($((concat!("/", $name), $kind, include_str!(concat!("../page/", $name)))),+),+]
    };
}

const FILES: &[(&str, &str, &str)] = &files! {
    "text/html; charset=utf-8": "index.html";
    "text/css": "basics.css", "layout.css", "detail.css";
    "image/svg+xml": "icon.svg";
    "text/javascript": "api.js", "app.js", "detail.js", "dom.js", "editor.js", "explanation.js", "loadout.js",
        "picker.js", "state.js", "status.js", "table.js";
};

#[derive(Clone, Copy)]
pub(crate) enum Route {
    Question,
    Save,
}

pub(crate) struct Request {
    pub(crate) route: Route,
    pub(crate) body: Bytes,
    /// Takes JSON, or why there is none.
    pub(crate) reply: oneshot::Sender<Result<String, String>>,
}

pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    pub(crate) requests: mpsc::Receiver<Request>,
    /// To drop it ends the thread.
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub(crate) fn start(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (address, runtime) = (
            listener.local_addr()?,
            tokio::runtime::Builder::new_current_thread().enable_all().build()?,
        );
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let ((sender, requests), (_stop, stopped)) = (mpsc::channel(), oneshot::channel::<()>());
        // An answer must not wait for the last packet to be acknowledged.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        runtime.spawn(axum::serve(listener, router(&sender)).into_future());
        std::thread::Builder::new()
            .name("workbench".into())
            .spawn(move || runtime.block_on(stopped))?;
        Ok(Self { address, requests, _stop })
    }
}

fn router(sender: &mpsc::Sender<Request>) -> Router {
    let pass_on = |route| {
        let sender = sender.clone();
        post(async move |body: Bytes| {
            let (reply, answer) = oneshot::channel();
            _ = sender.send(Request { route, body, reply });
            match answer.await {
                Ok(Ok(json)) => {
                    ([(header::CONTENT_TYPE, "application/json")], json).into_response()
                }
                Ok(Err(why)) => (StatusCode::UNPROCESSABLE_ENTITY, why).into_response(),
                Err(_) => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            }
        })
    };
    let files = FILES.iter().fold(Router::new(), |router, &(path, kind, text)| {
        router.route(
            path.trim_end_matches("index.html"),
            get(async move || ([(header::CONTENT_TYPE, kind)], text)),
        )
    });
    let routes = files.route("/ask", pass_on(Route::Question)).route("/save", pass_on(Route::Save));
    routes.layer(DefaultBodyLimit::max(MAX_BODY_BYTES)).layer(from_fn(guard))
}

/// Any site that the user visits can make their browser send a request here. It then has that site's
/// `Origin`, or, if the site has pointed its own name at this machine, that `Host`.
fn is_ours(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name).map(|it| it.to_str().unwrap_or_default());
    let host = text(header::HOST).unwrap_or_default();
    let name =
        host.rsplit_once(':').filter(|it| it.1.parse::<u16>().is_ok()).map_or(host, |it| it.0);
    ["127.0.0.1", "localhost"].contains(&name)
        && text(header::ORIGIN).is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
}

async fn guard(request: extract::Request, next: Next) -> Response {
    if !is_ours(request.headers()) {
        return (StatusCode::FORBIDDEN, "only the workbench's own page may ask").into_response();
    }
    let headers = [
        (
            header::CONTENT_SECURITY_POLICY,
            "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
        ),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, next.run(request).await).into_response()
}
