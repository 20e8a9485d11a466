use std::collections::BTreeMap;
use std::future::Future;
use std::sync::{mpsc, Arc, Mutex};
use std::task::{Context, Poll, Waker};

enum Expr { Number(i128), Add(Box<Expr>, Box<Expr>), Divide(Box<Expr>, Box<Expr>) }

fn evaluate(e: &Expr) -> i128 {
    match e {
        Expr::Number(n) => *n,
        Expr::Add(a, b) => evaluate(a) + evaluate(b),
        Expr::Divide(a, b) => evaluate(a) / evaluate(b),
    }
}

struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) { println!("dropped {}", self.0); }
}

async fn mean(numbers: &[f64]) -> f64 { async { numbers.iter().sum::<f64>() }.await / numbers.len() as f64 }

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for divisor in [7, 0] {
        let number = |n| Box::new(Expr::Number(n));
        let e = Expr::Divide(Box::new(Expr::Add(number(1 << 100), number(5))), number(divisor));
        println!("{:?}", std::panic::catch_unwind(|| (Noisy("guard"), evaluate(&e)).1).ok());
    }
    let (counts, (sender, receiver)) = (Arc::new(Mutex::new(BTreeMap::new())), mpsc::channel());
    for line in ["to be or", "not to be"] {
        let (counts, sender) = (counts.clone(), sender.clone());
        std::thread::spawn(move || {
            line.split(' ').for_each(|word| *counts.lock().unwrap().entry(word).or_insert(0) += 1);
            sender.send(line.len() as f64).unwrap();
        });
    }
    let lengths: Vec<f64> = receiver.iter().take(2).collect();
    let Poll::Ready(length) = Box::pin(mean(&lengths)).as_mut().poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
    println!("{:?} {length}", counts.lock().unwrap());
}
